// Objects of the program's that live as long as it or a graph refers to them.
#include "cuda/api/declarations.h"
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

std::shared_ptr<UserObject> userObjectOf(cudaUserObject_t handle) {
  const auto& objects = gpu().resources.userObjects;
  const auto found = objects.find(handle);
  require(found != objects.end() && !found->second.expired());
  return found->second.lock();
}

void requireCount(unsigned count) { require(count != 0 && count <= INT32_MAX); }

void releaseFromProgram(cudaUserObject_t handle, unsigned count) {
  auto& held = gpu().resources.heldUserObjects;
  require(count <= held[handle].programReferences);
  held[handle].programReferences -= count;
  if (held[handle].programReferences == 0) held.remove(handle);
}

}  // namespace

EXPORT cudaError_t cudaUserObjectCreate(cudaUserObject_t* handle, void* data, cudaHostFn_t destroy, unsigned count,
                                        unsigned flags) {
  return call([&] {
    require(handle != nullptr && destroy != nullptr && flags == cudaUserObjectNoDestructorSync);
    requireCount(count);
    Context& context = gpu();
    // The program's destructor is queued, since it must not run under our lock.
    const auto queueDestructor = [&context, destroy, data](const UserObject* object) {
      context.queue.add(HostCall{{destroy, data}, nullptr}, {});
      delete object;
    };
    const std::shared_ptr<UserObject> object(new UserObject{count}, queueDestructor);
    *handle = context.resources.heldUserObjects.add(object);
    context.resources.userObjects[*handle] = object;
  });
}

EXPORT cudaError_t cudaUserObjectRetain(cudaUserObject_t handle, unsigned count) {
  return call([&] {
    requireCount(count);
    const std::shared_ptr<UserObject> object = userObjectOf(handle);
    object->programReferences += count;
    gpu().resources.heldUserObjects.add(object);
  });
}

EXPORT cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return call([&] {
    requireCount(count);
    releaseFromProgram(object, count);
  });
}

EXPORT cudaError_t cudaGraphRetainUserObject(cudaGraph_t handle, cudaUserObject_t objectHandle, unsigned count,
                                             unsigned flags) {
  return call([&] {
    requireCount(count);
    requireFlags(flags, cudaGraphUserObjectMove);
    Graph& graph = graphOf(handle);
    const std::shared_ptr<UserObject> object = userObjectOf(objectHandle);
    if (flags == cudaGraphUserObjectMove) releaseFromProgram(objectHandle, count);
    graph.userObjects[object] += count;
  });
}

EXPORT cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return call([&] {
    requireCount(count);
    auto& references = graphOf(graph).userObjects;
    const auto found = references.find(userObjectOf(object));
    require(found != references.end() && count <= found->second);
    found->second -= count;
    if (found->second == 0) references.erase(found);
  });
}

}  // namespace ptxplus::runtime
