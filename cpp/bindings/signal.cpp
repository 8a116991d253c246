// Arrays are C-contiguous and of the exact type: Python has checked and converted them.
#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "bindings/bindings.hpp"
#include "signal/filter_bank.hpp"
#include "signal/interrupt.hpp"
#include "signal/levels.hpp"
#include "signal/momssct.hpp"
#include "signal/order_envelopes.hpp"
#include "signal/ridge.hpp"
#include "signal/short_time.hpp"
#include "signal/steady_orders.hpp"
#include "signal/wigner_ville.hpp"

namespace rotordyn::signal {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), std::size_t(array.size())};
}

template <class T>
Array<T> copy(const std::vector<T>& values) {
  return Array<T>(std::ssize(values), values.data());
}

template <class T>
void bind_orders(py::module_ m) {
  m.def("steady_orders", [](const Array<T>& x, const Array<double>& orders, double tolerance,
                            Array<double>& speeds, Array<double>& losses, Array<Complex>& phasors) {
    py::gil_scoped_release release;
    steady_orders(x.data(), x.shape(1), x.shape(2), view(orders), tolerance,
                  {speeds.mutable_data(), std::size_t(speeds.size())}, losses.mutable_data(),
                  phasors.mutable_data());
  });
  m.def("order_envelopes",
        [](const Array<T>& x, const Array<double>& speed, const Array<double>& turns,
           const Array<double>& orders, double width) {
          const auto found = [&] {
            py::gil_scoped_release release;
            return order_envelopes(x.data(), view(speed), turns.data(), view(orders), width);
          }();
          return py::make_tuple(copy(found.centres),
                                copy(found.values).reshape({orders.size(), Index(-1)}),
                                copy(found.noise), copy(found.amplitudes));
        });
}

using Bounds = std::pair<Index, Index>;
using FramingTuple = std::tuple<Index, Index, double, double>;

Framing framing_of(const FramingTuple& values) { return std::make_from_tuple<Framing>(values); }

/// Calls `job(number, record, plane)` without the GIL for each record of `x`, which is (records,
/// samples), and the plane of `out` that goes with it. Both are real or complex, of precision T.
template <class T, class Job>
void for_records(const py::array& x, py::array& out, Job job) {
  Record<T> record{static_cast<const T*>(x.data()), x.shape(1), x.itemsize() > Index(sizeof(T))};
  Plane<T> plane{static_cast<T*>(out.mutable_data()), out.shape(1), out.shape(2),
                 out.itemsize() > Index(sizeof(T))};
  const Index records = x.shape(0);
  py::gil_scoped_release release;
  for (Index r = 0; r < records; ++r) {
    job(r, record, plane);
    record.data += record.samples * record.parts();
    plane.data += plane.rows * plane.columns * (plane.is_complex ? 2 : 1);
  }
}

template <class T>
void bind_transforms(py::module_ m) {
  m.def("short_time", [](const py::array& x, py::array& out, Bounds columns,
                         const FramingTuple& framing, const Array<Complex>& windows,
                         Index per_column, std::optional<Array<std::int8_t>> chosen) {
    for_records<T>(x, out, [&](Index r, Record<T> record, Plane<T> plane) {
      short_time(record, framing_of(framing), view(windows), per_column,
                 {columns.first, columns.second}, plane,
                 chosen ? chosen->mutable_data(r) : nullptr);
    });
  });
  m.def("synchrosqueeze", [](const py::array& x, py::array& out, Bounds columns,
                             const FramingTuple& framing, const Array<Complex>& window) {
    for_records<T>(x, out, [&](Index, Record<T> record, Plane<T> plane) {
      synchrosqueeze(record, framing_of(framing), view(window), {columns.first, columns.second},
                     plane);
    });
  });
  m.def("wigner_ville", [](const py::array& z, py::array& out, Bounds columns, bool two_sided,
                           const Array<double>& lag_window) {
    for_records<T>(z, out, [&](Index, Record<T> record, Plane<T> plane) {
      wigner_ville(record, two_sided, view(lag_window), {columns.first, columns.second}, plane);
    });
  });
  m.def("momssct", [](const py::array& z, py::array& out, Bounds columns,
                      const FramingTuple& framing, const Array<Complex>& windows, Index half_band,
                      Array<T>& offsets, Array<std::int8_t>& chosen) {
    for_records<T>(z, out, [&](Index r, Record<T> record, Plane<T> plane) {
      momssct(record, framing_of(framing), view(windows), half_band,
              {columns.first, columns.second}, plane,
              {offsets.mutable_data(r), chosen.mutable_data(r)});
    });
  });

  m.def("all_finite", [](const py::array& x) {
    const Index count = x.nbytes() / Index(sizeof(T));  // needs the GIL
    py::gil_scoped_release release;
    return all_finite(static_cast<const T*>(x.data()), count);
  });
  m.def("levels", [](const py::array& x) {
    const Index samples = x.shape(x.ndim() - 1), records = x.size() / samples;
    Array<T> found(4 * records);
    T* const out = found.mutable_data();
    bool is_finite = true;
    {
      py::gil_scoped_release release;
      for (Index r = 0; r < records; ++r) {
        const auto values = levels(static_cast<const T*>(x.data()) + r * samples, samples);
        for (Index i = 0; i < 4; ++i) out[i * records + r] = T(values[i]);
        is_finite &= std::isfinite(values.back());
      }
    }
    return py::make_tuple(found, is_finite);
  });

  using Bank = FilterBank<T>;
  py::class_<Bank>(m, "FilterBank", py::module_local())
      .def(py::init([](Index samples, Index columns, const Array<double>& frequencies,
                       const Array<double>& sigmas, double gain, bool magnitude, bool demodulated) {
        using Output = typename Bank::Output;
        py::gil_scoped_release release;
        return Bank(samples, columns, view(frequencies), view(sigmas), gain,
                    magnitude     ? Output::kMagnitude
                    : demodulated ? Output::kDemodulated
                                  : Output::kComplex);
      }))
      .def_property_readonly("groups", &Bank::groups)
      .def("__call__", [](const Bank& bank, const py::array& x, py::array& out, Bounds groups) {
        for_records<T>(x, out, [&](Index, Record<T> record, Plane<T> plane) {
          bank(record, {groups.first, groups.second}, plane);
        });
      });
}

}  // namespace
}  // namespace rotordyn::signal

void rotordyn::bind_signal(py::module_ m) {
  using namespace signal;
  on_progress = [] {  // running any Python also raises a pending KeyboardInterrupt
    const py::gil_scoped_acquire acquire;
    py::module_::import("rotordyn._parallel").attr("checkpoint")();
  };
  m.def("integrate_speed", [](const Array<double>& speed) {
    Array<double> turns(speed.size());
    {
      py::gil_scoped_release release;
      integrate_speed(view(speed), turns.mutable_data());
    }
    return turns;
  });
  m.def("best_path", [](const Array<float>& scores, float penalty, Index max_jump) {
    Array<Index> path(scores.shape(0));
    {
      py::gil_scoped_release release;
      best_path(scores.data(), scores.shape(1), penalty, max_jump,
                std::span(path.mutable_data(), path.size()));
    }
    return path;
  });
  bind_transforms<float>(m.def_submodule("single"));
  bind_transforms<double>(m.def_submodule("double"));
  bind_orders<float>(m);
  bind_orders<double>(m);
}
