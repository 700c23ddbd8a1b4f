// Sending calls to Python. They collect in shared memory, and Python runs a batch of them when it
// is full or a result is needed. If this process dies, Python still finds those that were left.
//
// What never changes at a place in the source is sent once, as a call site: the call's name, its
// stack and the types of its arguments. A call is then the site's number and the values.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime.h"

namespace AscendC::Sim {

Channel* channel;

namespace {

int toPython;
int fromPython;
__thread char* stackEnd;

constexpr size_t MAX_ARGUMENTS = 40;
constexpr size_t BUCKETS = 1 << 14;

struct SiteKey {
    size_t count = 0;
    uintptr_t words[2 + Stack::MAX_DEPTH + 2 * MAX_ARGUMENTS];
};

struct Site {
    Site* next;
    uint32_t number;
    size_t count;
    uintptr_t words[];
};

Site* sites[BUCKETS];
uint32_t siteCount;
int64_t callCount;
uint64_t lastCallStart;

// One record: the site's number (0 to define a site), the record's size, and then its contents.
class Record {
public:
    explicit Record(uint32_t site) : start(channel->calls + channel->usedBytes)
    {
        std::memcpy(start, &site, sizeof(site));
    }

    void Add(const void* data, size_t bytes)
    {
        std::memcpy(start + size, data, bytes);
        size += bytes;
    }

    void AddText(const char* text) { Add(text, std::strlen(text) + 1); }

    // Python sees none of it until this is done.
    void Commit()
    {
        std::memcpy(start + sizeof(uint32_t), &size, sizeof(size));
        channel->usedBytes += size;
    }

private:
    char* start;
    uint32_t size = 2 * sizeof(uint32_t);
};

void DefineSite(const Stack& stack, const char* name, const Argument* arguments, size_t count)
{
    Record record(0);
    record.Add(&stack, sizeof(stack));
    record.AddText(name);
    for (const Argument* each = arguments; each < arguments + count; ++each) {
        char fieldBytes[24];
        std::snprintf(fieldBytes, sizeof(fieldBytes), "%zu", each->size);
        record.Add(&each->kind, 1);
        record.AddText(each->kind == 'f' ? fieldBytes : each->text);
    }
    record.Commit();
}

void FillKey(SiteKey& key, const Stack& stack, const char* name, const Argument* arguments, size_t count)
{
    key.words[key.count++] = reinterpret_cast<uintptr_t>(name);
    for (int frame = 0; frame < stack.depth; ++frame) {
        key.words[key.count++] = reinterpret_cast<uintptr_t>(stack.addresses[frame]);
    }
    for (const Argument* each = arguments; each < arguments + count; ++each) {
        key.words[key.count++] = each->kind;
        key.words[key.count++] = each->kind == 'f' ? each->size : reinterpret_cast<uintptr_t>(each->text);
    }
}

uint32_t SiteNumber(const Stack& stack, const char* name, const Argument* arguments, size_t count)
{
    SiteKey key;
    FillKey(key, stack, name, arguments, count);
    const size_t bytes = key.count * sizeof(uintptr_t);
    uintptr_t hash = 0;
    for (size_t index = 0; index < key.count; ++index) {
        hash = hash * 31 + key.words[index];
    }
    Site*& first = sites[hash % BUCKETS];
    for (Site* site = first; site; site = site->next) {
        if (site->count == key.count && std::memcmp(site->words, key.words, bytes) == 0) {
            return site->number;
        }
    }
    Site* site = static_cast<Site*>(std::malloc(sizeof(Site) + bytes));
    site->next = first;
    site->number = ++siteCount;
    site->count = key.count;
    std::memcpy(site->words, key.words, bytes);
    first = site;
    DefineSite(stack, name, arguments, count);
    return site->number;
}

void AddValue(Record& record, const Argument& argument)
{
    switch (argument.kind) {
        case 'L': case 'G': return record.Add(argument.words, 16);
        case 'v': case 'b': case 'i': case 'u': return record.Add(argument.words, 8);
        case 'f': case 'y': return record.Add(argument.data, argument.size);
    }
}

}  // namespace

void OpenChannel()
{
    int memory;
    const char* descriptors = std::getenv("EXPLORER_CHANNEL");
    if (!descriptors || std::sscanf(descriptors, "%d %d %d", &memory, &toPython, &fromPython) != 3) {
        std::fputs("This program runs only under Buffer Explorer.\n", stderr);
        _exit(2);
    }
    channel = static_cast<Channel*>(mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0));
    close(memory);
    fcntl(toPython, F_SETFD, FD_CLOEXEC);
    fcntl(fromPython, F_SETFD, FD_CLOEXEC);
}

void NoteStackEnd()
{
    pthread_attr_t attributes;
    void* start;
    size_t bytes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &start, &bytes);
    pthread_attr_destroy(&attributes);
    stackEnd = static_cast<char*>(start) + bytes;
}

// `Bytes` has no fixed size, so it can only be the last argument.
void SendFrom(const Stack& stack, const char* name, const Argument* arguments, size_t count)
{
    if (channel->usedBytes >= Channel::BATCH_BYTES) {
        AwaitReply();
    }
    Record record(SiteNumber(stack, name, arguments, count));
    ++callCount;
    lastCallStart = channel->usedBytes;
    for (size_t index = 0; index < count; ++index) {
        AddValue(record, arguments[index]);
    }
    record.Commit();
}

// Each frame begins with a pointer to its caller's frame, and then the address to return to.
void Send(const char* name, const Argument* arguments, size_t count)
{
    ReturnPages();
    Stack stack;
    stack.depth = 0;
    void** frame = static_cast<void**>(__builtin_frame_address(0));
    while (stack.depth < Stack::MAX_DEPTH) {
        stack.addresses[stack.depth++] = frame[1];
        void** caller = static_cast<void**>(frame[0]);
        if (caller <= frame || reinterpret_cast<char*>(caller + 2) > stackEnd) {
            break;
        }
        frame = caller;
    }
    SendFrom(stack, name, arguments, count);
}

const void* AwaitReply()
{
    char byte = 0;
    if (channel->usedBytes == 0) {
        return channel->reply;
    }
    ssize_t received = write(toPython, &byte, 1);
    do {
        received = read(fromPython, &byte, 1);
    } while (received < 0 && errno == EINTR);
    if (received != 1) {
        _exit(2);  // Python has gone.
    }
    return channel->reply;
}

int64_t LastCall()
{
    return callCount;
}

void TakeBack(int64_t call)
{
    if (call == callCount && channel->usedBytes > lastCallStart) {
        channel->usedBytes = lastCallStart;
    }
}

int64_t NewHandle()
{
    static int64_t last;
    return ++last;
}

}  // namespace AscendC::Sim
