"""python-hl7's own MLLP server. It notes each message in received.jsonl, and refuses those with a ZNO segment."""
import asyncio
import json
import sys

from hl7.mllp import start_hl7_server


async def serve(reader, writer):
    try:
        while True:
            message = await reader.readmessage()
            with open("received.jsonl", "a") as received:
                print(json.dumps(str(message)), file=received)
            codes = [str(segment[1]) for segment in message if str(segment[0]) == "ZNO"]
            writer.writemessage(message.create_ack(*codes))
            await writer.drain()
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main():
    server = await start_hl7_server(serve, "127.0.0.1", int(sys.argv[1]), encoding="utf-8")
    await server.serve_forever()


asyncio.run(main())
