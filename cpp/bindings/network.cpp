#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <optional>

#include "bindings/bindings.hpp"
#include "network/convolution.hpp"
#include "network/halving.hpp"

namespace rotordyn {
namespace {

using namespace network;
using Floats = py::array_t<float, py::array::c_style>;

Input view(const Floats& maps) {
  return {maps.data(), maps.shape(0), maps.shape(1), maps.shape(2), maps.shape(3)};
}

/// Allocates the maps that follow `input` at a stride, and has `fill` write them without the GIL.
Floats next_maps(Input input, Index stride, Index channels, auto fill) {
  const Index height = strided_length(input.height, stride);
  const Index width = strided_length(input.width, stride);
  Floats maps({input.images, height, width, channels});
  const Output output{maps.mutable_data(), input.images, height, width, channels};
  {
    py::gil_scoped_release release;
    fill(output);
  }
  return maps;
}

}  // namespace

void bind_network(py::module_ m) {
  py::class_<Convolution>(m, "Convolution", py::module_local())
      .def(py::init([](const Floats& filters, const Floats& bias, Index stride) {
        return Convolution(view(filters), bias.data(), stride);
      }))
      .def("__call__", [](const Convolution& layer, const Floats& maps,
                          const std::optional<Floats>& shortcut, bool rectify) {
        const Input input = view(maps);
        const float* added = shortcut ? shortcut->data() : nullptr;
        return next_maps(input, layer.stride(), layer.outputs(),
                         [&](Output output) { layer.apply(input, added, rectify, output); });
      });
  m.def("gather_squares", [](const Floats& images, std::array<float, 3> means) {
    const Index n = images.shape(0), height = images.shape(2), width = images.shape(3);
    const Input planes{images.data(), 3 * n, height, width, 1};
    return next_maps({nullptr, n, height, width, 3}, 2, 12,
                     [&](Output output) { gather_squares(planes, means.data(), output); });
  });
  m.def("max_pool", [](const Floats& maps) {
    const Input input = view(maps);
    return next_maps(input, 2, input.channels, [&](Output output) { max_pool(input, output); });
  });
}

}  // namespace rotordyn
