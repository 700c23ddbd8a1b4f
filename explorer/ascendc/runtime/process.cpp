// The process as a whole: its limits, and saying where it was if it crashes or is stopped.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <cerrno>
#include <cstdio>

#include "runtime.h"

namespace AscendC::Sim {
namespace {

constexpr rlim_t MAX_MEMORY_BYTES = rlim_t{4} << 30;  // child.py says so to the user
constexpr int STOP_SIGNAL = SIGUSR1;                  // Python sends it at a timeout
constexpr int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, STOP_SIGNAL};

void OnSignal(int number, siginfo_t* info, void*)
{
    // If the stack is too broken to be read, at least the signal is known.
    const int interruptedError = errno;
    channel->fatalSignal = number;
    channel->faultAddress = info->si_addr;
    Stack stack;
    stack.depth = backtrace(stack.addresses, Stack::MAX_DEPTH);
    // After this handler and the system's own comes the interrupted instruction. The rest are return
    // addresses, which lie just past their instructions, so it is made to look like one.
    stack.addresses[2] = static_cast<char*>(stack.addresses[2]) + 1;
    if (number == SIGSEGV && LendPage(info->si_addr, stack)) {
        channel->fatalSignal = 0;
        errno = interruptedError;
        return;
    }
    channel->fatalStack = stack;
    ReturnPages();
    raise(SIGKILL);
}

void Limit(int resource, rlim_t most)
{
    const rlimit limit{most, most};
    setrlimit(resource, &limit);
}

void CatchSignals()
{
    struct sigaction action{};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int number : FATAL_SIGNALS) {
        sigaction(number, &action, nullptr);
    }
    void* address;
    backtrace(&address, 1);  // Its first call loads a library, which a signal handler must not do.
}

// This runs before the constructors of the program's own globals.
__attribute__((constructor(101))) void Begin()
{
    static char signalStack[SIGNAL_STACK_BYTES];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Limit(RLIMIT_AS, MAX_MEMORY_BYTES);
    Limit(RLIMIT_CORE, 0);
    std::setvbuf(stdout, nullptr, _IONBF, 0);  // so that a crash loses no output
    OpenChannel();
    Dl_info program;
    dladdr(reinterpret_cast<void*>(&Begin), &program);
    channel->programStart = program.dli_fbase;
    PrepareThread(signalStack, sizeof(signalStack));
    CatchSignals();
}

}  // namespace

// A signal needs a stack of its own, since the fault may be that the usual one is full.
void PrepareThread(void* signalStack, size_t bytes)
{
    stack_t stack{};
    stack.ss_sp = signalStack;
    stack.ss_size = bytes;
    sigaltstack(&stack, nullptr);
    NoteStackEnd();
}

void AcceptStop(bool isAccepted)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, STOP_SIGNAL);
    pthread_sigmask(isAccepted ? SIG_UNBLOCK : SIG_BLOCK, &stop, nullptr);
}

}  // namespace AscendC::Sim

// A file that holds only kernels has no main() of its own.
__attribute__((weak)) int main()
{
    return 0;
}
