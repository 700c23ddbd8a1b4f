// Running the cores of a launch. Each is a thread, so that it can be suspended and has its own
// block-local variables. Only one runs at a time, and Python says which, so runs are repeatable.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../include/explorer/launch.h"
#include "runtime.h"

__thread int64_t block_idx;
__thread int64_t block_num;

namespace AscendC::Sim {

__thread int64_t indexInBlock;
__thread int64_t coresOfItsKindInBlock;

namespace {

constexpr size_t CORE_STACK_BYTES = 4 << 20;

// What bridge/launching.py answers when asked for the next core. The index is -1 if there is none.
struct Turn {
    int64_t index, isCube, block, blocks, indexInBlock, coresOfItsKindInBlock;
};

struct Core {
    Turn turn;
    pthread_t thread;
    sem_t mayRun;
    bool hasStarted, hasEnded;
};

struct CubeBody {
    CubeBody* next;
    const char* tag;
    BodyRunner run;
};

struct {
    const char* tag;
    BodyRunner run;
    void* arguments;
} body;

CubeBody* cubeBodies;
bool isLoadingCubeBuild;
sem_t hostMayRun;
__thread Core* ownCore;
void (*launchEntry)(void (*)());
void (*entryKernel)();

[[noreturn]] void GiveUp(const char* reason)
{
    std::fprintf(stderr, "%s\n", reason);
    std::abort();
}

void Wait(sem_t& semaphore)
{
    AcceptStop(false);  // A timeout is to be blamed on the thread that runs.
    while (sem_wait(&semaphore) != 0) {
    }
    AcceptStop(true);
}

BodyRunner CubeRunner()
{
    if (!cubeBodies) {
        isLoadingCubeBuild = true;
        if (!dlopen(std::getenv("EXPLORER_CUBE_BUILD"), RTLD_NOW)) {
            GiveUp(dlerror());
        }
        isLoadingCubeBuild = false;
    }
    for (CubeBody* each = cubeBodies; each; each = each->next) {
        if (std::strcmp(each->tag, body.tag) == 0) {
            return each->run;
        }
    }
    GiveUp("The kernel is not among those that were built for cube cores.");
}

void* RunCore(void* argument)
{
    char signalStack[SIGNAL_STACK_BYTES];
    PrepareThread(signalStack, sizeof(signalStack));
    ownCore = static_cast<Core*>(argument);
    const Turn& turn = ownCore->turn;
    block_idx = turn.block;
    block_num = turn.blocks;
    indexInBlock = turn.indexInBlock;
    coresOfItsKindInBlock = turn.coresOfItsKindInBlock;
    Wait(ownCore->mayRun);
    (turn.isCube ? CubeRunner() : body.run)(body.arguments);
    ownCore->hasEnded = true;
    sem_post(&hostMayRun);
    return nullptr;
}

void StartThread(Core& core)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, CORE_STACK_BYTES);
    sem_init(&core.mayRun, 0, 0);
    if (pthread_create(&core.thread, &attributes, RunCore, &core) != 0) {
        GiveUp("There is no memory for another core.");
    }
    pthread_attr_destroy(&attributes);
    core.hasStarted = true;
}

// Until the core ends or is suspended.
void GiveTurn(Core& core)
{
    if (!core.hasStarted) {
        StartThread(core);
    }
    sem_post(&core.mayRun);
    Wait(hostMayRun);
    if (core.hasEnded) {
        pthread_join(core.thread, nullptr);  // Its block-local variables are destroyed first.
    }
}

}  // namespace

bool RegisterBody(const char* tag, BodyRunner run)
{
    if (isLoadingCubeBuild) {
        Dl_info library;
        dladdr(reinterpret_cast<void*>(run), &library);
        channel->cubeStart = library.dli_fbase;
        cubeBodies = new CubeBody{cubeBodies, tag, run};
    }
    return true;
}

// A kernel's arguments are plain data, since a device gets them as bytes too.
void KeepBody(const char* tag, BodyRunner run, const void* arguments, size_t size)
{
    body = {tag, run, std::memcpy(std::realloc(body.arguments, size), arguments, size)};
}

void StartCores(int64_t blocks)
{
    const int64_t count = Ask<int64_t>("launch", blocks);
    Core* cores = new Core[count]();
    sem_init(&hostMayRun, 0, 0);
    for (Turn turn; (turn = Ask<Turn>("next_core")).index >= 0;) {
        cores[turn.index].turn = turn;
        GiveTurn(cores[turn.index]);
    }
    delete[] cores;
}

void Suspend()
{
    if (ownCore) {
        sem_post(&hostMayRun);
        Wait(ownCore->mayRun);
    }
}

void KeepEntry(void (*launch)(void (*)()), void (*kernel)())
{
    if (!isLoadingCubeBuild) {
        launchEntry = launch;
        entryKernel = kernel;
    }
}

// It is called once every global has been made, and ends the process before any main() of the file.
int RunEntry()
{
    if (isLoadingCubeBuild) {
        return 0;
    }
    launchEntry(entryKernel);
    StartCores(Ask<int64_t>("blocks_to_launch"));
    std::fflush(nullptr);
    _exit(0);
}

}  // namespace AscendC::Sim
