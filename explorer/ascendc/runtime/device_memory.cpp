// Device memory, as this process sees it. Python holds every byte, and a device pointer is an
// address at which nothing is mapped. When a raw pointer is used, the fault borrows that page, and
// the page goes back before the next call. bridge/addresses.py has the same ranges.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "runtime.h"

namespace AscendC::Sim {
namespace {

constexpr uintptr_t DEVICE_START = 0x0F00'0000'0000;
constexpr uintptr_t DEVICE_END = 0x5000'0000'0000;
constexpr int MAX_BORROWED_PAGES = 64;

struct Page {
    char* start;
    bool isWritten;
    Stack firstWrite;
};

Page borrowed[MAX_BORROWED_PAGES];
int borrowedCount;

bool IsOnDevice(const void* pointer)
{
    const uintptr_t address = reinterpret_cast<uintptr_t>(pointer);
    return DEVICE_START <= address && address < DEVICE_END;
}

size_t PageBytes()
{
    return sysconf(_SC_PAGESIZE);
}

// A page is first mapped for reading only, so a second fault on it means a write.
bool AllowWriting(char* start, const Stack& stack)
{
    for (Page* page = borrowed; page < borrowed + borrowedCount; ++page) {
        if (page->start == start && !page->isWritten) {
            *page = {start, true, stack};
            return mprotect(start, PageBytes(), PROT_READ | PROT_WRITE) == 0;
        }
    }
    return false;
}

}  // namespace

bool LendPage(void* address, const Stack& stack)
{
    if (!IsOnDevice(address)) {
        return false;
    }
    const size_t bytes = PageBytes();
    char* start = static_cast<char*>(address) - reinterpret_cast<uintptr_t>(address) % bytes;
    if (AllowWriting(start, stack)) {
        return true;
    }
    if (borrowedCount == MAX_BORROWED_PAGES) {
        ReturnPages();
    }
    const Argument arguments[] = {ToArgument(address), ToArgument(bytes)};
    SendFrom(stack, "read_page", arguments, 2);
    const void* contents = AwaitReply();
    if (mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != start) {
        return false;
    }
    std::memcpy(start, contents, bytes);
    borrowed[borrowedCount++] = {start, false};
    return mprotect(start, bytes, PROT_READ) == 0;
}

void ReturnPages()
{
    for (Page* page = borrowed; page < borrowed + borrowedCount; ++page) {
        if (page->isWritten) {
            const Argument arguments[] = {ToArgument(static_cast<void*>(page->start)), ToArgument(Bytes{page->start, PageBytes()})};
            SendFrom(page->firstWrite, "write_page", arguments, 2);
        }
        munmap(page->start, PageBytes());
    }
    borrowedCount = 0;
}

bool CopyMemory(void* target, size_t targetBytes, const void* source, size_t bytes, int kind)
{
    if (!Ask<bool>("check_memcpy", target, targetBytes, source, bytes, kind)) {
        return false;
    }
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES) {
        const size_t part = bytes - done < MAX_TRANSFER_BYTES ? bytes - done : MAX_TRANSFER_BYTES;
        const void* from = static_cast<const char*>(source) + done;
        void* to = static_cast<char*>(target) + done;
        if (IsOnDevice(from)) {
            Call("read_device", from, part);
            from = AwaitReply();
        }
        if (IsOnDevice(to)) {
            Call("write_device", to, Bytes{from, part});
            AwaitReply();
        } else {
            std::memmove(to, from, part);
        }
    }
    return true;
}

}  // namespace AscendC::Sim
