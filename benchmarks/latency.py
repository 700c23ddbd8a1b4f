"""A loopback proxy that delays every byte, to stand in for a distant server."""

import asyncio
import threading
import time
from contextlib import suppress


def delaying_proxy(target_port: int, round_trip_seconds: float) -> int:
    """Forward a free port to `target_port` until the program ends, and return that port."""

    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        queue: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def deliver() -> None:
            while (item := await queue.get())[1]:
                await asyncio.sleep(item[0] - time.monotonic())
                writer.write(item[1])
            writer.close()

        delivery = asyncio.create_task(deliver())
        with suppress(ConnectionError):
            while data := await reader.read(2**20):
                queue.put_nowait((time.monotonic() + round_trip_seconds / 2, data))
        queue.put_nowait((0, b""))
        await delivery

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target_port)
            await asyncio.gather(forward(reader, far_writer), forward(far_reader, writer))

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    starting = asyncio.start_server(connect, "127.0.0.1", 0)
    server = asyncio.run_coroutine_threadsafe(starting, loop).result()
    return int(server.sockets[0].getsockname()[1])
