// What the parts of the runtime share. Every kernel is linked with them.
#pragma once

#include "../include/explorer/bridge.h"

namespace AscendC::Sim {

// Return addresses, innermost first. Python turns them into lines.
struct Stack {
    static constexpr int MAX_DEPTH = 40;
    int64_t depth;
    void* addresses[MAX_DEPTH];
};

// The memory that this process shares with Python. bridge/wire.py has the same layout.
struct Channel {
    static constexpr size_t BATCH_BYTES = 1 << 16;

    uint64_t usedBytes;
    void* programStart;  // where the program, and its build for cube cores, were loaded
    void* cubeStart;
    int64_t fatalSignal;
    void* faultAddress;
    Stack fatalStack;
    alignas(4096) char calls[BATCH_BYTES + 2 * MAX_TRANSFER_BYTES];
    char reply[2 * MAX_TRANSFER_BYTES];
};

extern Channel* channel;

// channel.cpp
void OpenChannel();
void SendFrom(const Stack& stack, const char* name, const Argument* arguments, size_t count);
void NoteStackEnd();

// device_memory.cpp
bool LendPage(void* address, const Stack& stack);
void ReturnPages();

// process.cpp
void PrepareThread(void* signalStack, size_t bytes);
void AcceptStop(bool isAccepted);
constexpr size_t SIGNAL_STACK_BYTES = 1 << 17;

}  // namespace AscendC::Sim
