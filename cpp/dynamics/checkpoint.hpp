// How a long computation lets its caller stop it.
#pragma once

#include <functional>

namespace rotordyn {

/// Called many times a second. It may end the computation by throwing.
using Checkpoint = std::function<void()>;

}  // namespace rotordyn
