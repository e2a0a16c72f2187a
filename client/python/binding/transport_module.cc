// hullcast._transport: GrpcChannel for Python. hullcast/_transport.pyi
// documents it, and hullcast/_channel.py is its only user.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include "client/python/binding/grpc_channel.h"
#include "client/python/binding/module.h"

namespace hullcast::python {
namespace {

Ref MakeStatus(grpc_status_code code, absl::string_view details) {
  return Own(Py_BuildValue("iO", code, MakeText(details).get()));
}

Ref JoinBytes(const std::vector<absl::string_view>& pieces) {
  Py_ssize_t size = 0;
  for (const absl::string_view piece : pieces) size += std::ssize(piece);
  Ref bytes = Own(PyBytes_FromStringAndSize(nullptr, size));
  char* end = PyBytes_AsString(bytes.get());
  for (const absl::string_view piece : pieces) {
    end = std::ranges::copy(piece, end).out;
  }
  return bytes;
}

// The views last as long as the tuple of pairs.
std::vector<UnaryCall::Header> ViewOfHeaders(PyObject* pairs) {
  std::vector<UnaryCall::Header> headers;
  ForEach(pairs, [&](PyObject* pair) {
    const char* key = nullptr;
    const char* value = nullptr;
    if (!PyArg_ParseTuple(pair, "ss", &key, &value)) throw PythonError();
    headers.emplace_back(key, value);
  });
  return headers;
}

Clock::time_point SecondsFromNow(PyObject* number) {
  const std::chrono::duration<double> time(PyFloat_AsDouble(number));
  if (PyErr_Occurred() != nullptr) throw PythonError();
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

class Channel {
 public:
  Channel(const char* target, absl::Span<const GrpcChannel::Argument> arguments,
          const std::optional<GrpcChannel::Tls>& tls)
      : channel_(std::in_place, target, arguments, tls) {}

  // It holds no Ref while the GIL is released: see WithoutGil().
  Ref Call(Arguments arguments) {
    RaiseIfClosed();
    if (!IsGrpcUsable()) {
      return MakeStatus(GRPC_STATUS_UNAVAILABLE, "the process has forked");
    }
    const Clock::time_point deadline = SecondsFromNow(arguments[2]);
    UnaryCall call(*channel_, ViewOfText(arguments[0]),
                   ViewOfHeaders(arguments[3]), ViewOfBytes(arguments[1]));
    bool is_over = false;
    if (!WaitOrInterrupt([&](Clock::time_point next_check) {
          is_over = call.WaitUntil(std::min(next_check, deadline));
          return is_over || closed_ || Clock::now() >= deadline;
        })) {
      throw PythonError();
    }
    if (!is_over) {
      RaiseIfClosed();
      return MakeStatus(GRPC_STATUS_DEADLINE_EXCEEDED, "Deadline Exceeded");
    }
    return call.code() == GRPC_STATUS_OK
               ? JoinBytes(call.response())
               : MakeStatus(call.code(), call.details());
  }

  Ref IsReady(Arguments) {
    const bool ready = !closed_ && IsGrpcUsable() && channel_->IsReady();
    return Share(ready ? Py_True : Py_False);
  }

  Ref Close(Arguments) {
    closed_ = true;
    channel_.reset();
    return Share(Py_None);
  }

 private:
  void RaiseIfClosed() const {
    if (closed_) Raise(PyExc_ValueError, "the client is closed");
  }

  std::optional<GrpcChannel> channel_;
  // Waiting calls read it without the GIL.
  std::atomic<bool> closed_ = false;
};

GrpcChannel::Argument ViewOfArgument(PyObject* pair) {
  const char* name = nullptr;
  const char* text = nullptr;
  int number = 0;
  PyObject* value = nullptr;
  if (!PyArg_ParseTuple(pair, "sO", &name, &value)) throw PythonError();
  if (PyLong_Check(value) ? !PyArg_Parse(value, "i", &number)
                          : !PyArg_Parse(value, "s", &text)) {
    throw PythonError();
  }
  if (text == nullptr) return {name, number};
  return {name, text};
}

const char* PemOrNull(PyObject* pem) {
  return pem == Py_None ? nullptr : ViewOfBytes(pem).data();
}

Ref OpenChannel(PyObject* arguments) {
  const char* target = nullptr;
  PyObject* pairs = nullptr;
  PyObject* ca = nullptr;
  PyObject* cert = nullptr;
  PyObject* key = nullptr;
  if (!PyArg_ParseTuple(arguments, "sOOOO", &target, &pairs, &ca, &cert,
                        &key)) {
    throw PythonError();
  }
  if (!IsGrpcUsable()) Raise(PyExc_RuntimeError, "the process has forked");
  std::vector<GrpcChannel::Argument> converted;
  ForEach(pairs,
          [&](PyObject* pair) { converted.push_back(ViewOfArgument(pair)); });
  std::optional<GrpcChannel::Tls> tls;
  if (ca != Py_None) tls = {PemOrNull(ca), PemOrNull(cert), PemOrNull(key)};
  return Class<Channel>::New(target, converted, tls);
}

Ref IsUsable(PyObject*) { return Share(IsGrpcUsable() ? Py_True : Py_False); }

Ref MakeModule() {
  static std::array<PyMethodDef, 4> channel = {
      Class<Channel>::Method<&Channel::Call, 4>("call"),
      Class<Channel>::Method<&Channel::IsReady, 0>("is_ready"),
      Class<Channel>::Method<&Channel::Close, 0>("close")};
  Class<Channel>::Define("hullcast._transport.Channel", channel.data());

  static std::array<PyMethodDef, 3> functions = {
      Function<OpenChannel>("open_channel"), Function<IsUsable>("is_usable")};
  return DefineModule("hullcast._transport", functions.data());
}

}  // namespace
}  // namespace hullcast::python

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python decides this name.
PyMODINIT_FUNC PyInit__transport() {
  return hullcast::python::Guarded(hullcast::python::MakeModule);
}
