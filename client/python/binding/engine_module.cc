// hullcast._engine: LocalService for Python. hullcast/_engine.pyi
// documents its classes, and hullcast/engine.py is their only user.

#include <array>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/python/binding/module.h"
#include "server/local/local_service.h"
#include "server/up_option.h"

namespace hullcast::python {
namespace {

using server::LocalCall;
using server::LocalService;

// Raises the exception that a client raises for the same status.
template <typename T>
T ValueOrRaise(absl::StatusOr<T> result) {
  if (result.ok()) return *std::move(result);
  const Ref errors = Own(PyImport_ImportModule("hullcast.errors"));
  const Ref error = Own(PyObject_CallMethod(
      errors.get(), "error_for", "iO", result.status().raw_code(),
      MakeText(result.status().message()).get()));
  PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(error.get())),
                  error.get());
  throw PythonError();
}

// Holds an array's memory in place. None has no bytes.
class Buffer {
 public:
  explicit Buffer(PyObject* object) {
    if (object != Py_None &&
        PyObject_GetBuffer(object, &view_, PyBUF_SIMPLE) != 0) {
      throw PythonError();
    }
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  absl::string_view bytes() const {
    return {static_cast<const char*>(view_.buf),
            static_cast<size_t>(view_.len)};
  }

 private:
  Py_buffer view_ = {};
};

class Call {
 public:
  // A small request is answered here, in less time than it takes to get the GIL
  // back from another thread. So the GIL is kept.
  Call(std::shared_ptr<LocalService> service, const server::Rpc& rpc,
       PyObject* head, PyObject* records)
      : keeps_packed_(records != Py_None),
        request_(std::make_unique<Request>(std::move(service), rpc, head,
                                           records)) {}

  Ref Wait(Arguments) {
    // Only this thread has it now, and its end cancels what is left to do. It
    // is a bare pointer while the GIL is released: see WithoutGil().
    Request* const waited = request_.release();
    if (waited == nullptr) Raise(PyExc_ValueError, "the call is over");
    const bool done =
        waited->call.done() || WaitOrInterrupt([&](Clock::time_point deadline) {
          return waited->call.WaitUntil(deadline);
        });
    const std::unique_ptr<Request> request(waited);
    if (!done) throw PythonError();
    server::LocalResponse response = ValueOrRaise(request->call.Wait());
    if (keeps_packed_) packed_ = std::exchange(response.packed, {});
    return response.packed.empty() ? MakeBytes(response.message)
                                   : MakeBytes(response.Join());
  }

  Ref Cancel(Arguments) {
    request_ = nullptr;
    return Share(Py_None);
  }

  static int GetPacked(PyObject* self, Py_buffer* view, int flags) {
    std::string& packed = Class<Call>::ValueOf(self).packed_;
    return PyBuffer_FillInfo(view, self, packed.data(), std::ssize(packed),
                             /*readonly=*/0, flags);
  }

 private:
  // `call` is last, since the rest must outlive it.
  struct Request {
    Request(std::shared_ptr<LocalService> owner, const server::Rpc& rpc,
            PyObject* head_bytes, PyObject* array)
        : service(std::move(owner)),
          head(Share(head_bytes)),
          records(array),
          call(service->Start(rpc,
                              {ViewOfBytes(head_bytes), records.bytes()})) {}

    std::shared_ptr<LocalService> service;
    Ref head;
    Buffer records;
    LocalCall call;
  };

  const bool keeps_packed_;
  std::unique_ptr<Request> request_;
  std::string packed_;
};

class Service {
 public:
  explicit Service(std::unique_ptr<LocalService> service)
      : service_(std::move(service)) {}

  Ref Warnings(Arguments) {
    Ref list = Own(PyList_New(0));
    for (const std::string& warning : service_->warnings()) {
      if (PyList_Append(list.get(), MakeText(warning).get()) != 0) {
        throw PythonError();
      }
    }
    return list;
  }

  Ref Start(Arguments arguments) {
    const std::string name(ViewOfText(arguments[0]));
    const server::Rpc*& rpc = rpcs_[name];
    if (rpc == nullptr) rpc = service_->FindRpc(name);
    if (rpc == nullptr) Raise(PyExc_ValueError, "no such RPC");
    return Class<Call>::New(service_, *rpc, arguments[1], arguments[2]);
  }

 private:
  const std::shared_ptr<LocalService> service_;
  std::unordered_map<std::string, const server::Rpc*> rpcs_;
};

// A map's reader cannot be stopped part way. So the load has its own thread,
// which an interrupt leaves to finish unheeded.
Ref Open(PyObject* arguments) {
  PyObject* paths = nullptr;
  const char* up = nullptr;
  if (!PyArg_ParseTuple(arguments, "Os", &paths, &up)) throw PythonError();
  LocalService::Options options = {
      .up = ValueOrRaise(server::ParseUpOption("up", up))};
  ForEach(paths, [&](PyObject* path) {
    options.paths.emplace_back(std::string(ViewOfBytes(path)));
  });
  std::packaged_task load([options] { return LocalService::Open(options); });
  auto loaded = load.get_future();
  std::thread(std::move(load)).detach();
  if (!WaitOrInterrupt([&](Clock::time_point deadline) {
        return loaded.wait_until(deadline) == std::future_status::ready;
      })) {
    throw PythonError();
  }
  return Class<Service>::New(ValueOrRaise(loaded.get()));
}

Ref MakeModule() {
  static std::array<PyMethodDef, 3> call = {
      Class<Call>::Method<&Call::Wait, 0>("wait"),
      Class<Call>::Method<&Call::Cancel, 0>("cancel")};
  Class<Call>::Define(
      "hullcast._engine.Call", call.data(),
      {Py_bf_getbuffer, reinterpret_cast<void*>(&Call::GetPacked)});

  static std::array<PyMethodDef, 3> service = {
      Class<Service>::Method<&Service::Warnings, 0>("warnings"),
      Class<Service>::Method<&Service::Start, 3>("start")};
  Class<Service>::Define("hullcast._engine.Service", service.data());

  static std::array<PyMethodDef, 2> functions = {
      Function<Open>("open_service")};
  return DefineModule("hullcast._engine", functions.data());
}

}  // namespace
}  // namespace hullcast::python

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python decides this name.
PyMODINIT_FUNC PyInit__engine() {
  return hullcast::python::Guarded(hullcast::python::MakeModule);
}
