"""A launcher for --via that carries a real worker's messages, and misbehaves as told.

    relay.py NAME FAULT AT TIMES PROGRAM...

FAULT sets in at the worker's AT message, as TYPE:COUNT or MEMBER:COUNT,
 on each of the first TIMES connections.
It is one of FAULTS, or JSON whose members replace that message's. Later connections work, except
after `vanish`. Every message that gets through is logged in NAME.log.
"""

import json
import os
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

HEADER = struct.Struct("<4sIIQ")


def send(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def drop(_frame):
    os._exit(255)


def tear(frame):
    send(frame[:-3])
    os._exit(255)


def trickle(frame):
    """Takes three seconds over one message."""
    for i in range(20):
        send(frame[i * len(frame) // 20 : (i + 1) * len(frame) // 20])
        time.sleep(0.15)


FAULTS = {
    "none": send,
    "drop": drop,
    "vanish": drop,
    "tear": tear,
    "trickle": trickle,
    "stall": lambda _: threading.Event().wait(),
    "noise": lambda frame: send(b"Broadcast message from root\n" + frame),
    "garble": lambda frame: send(frame[: HEADER.size] + b"\xff" * (len(frame) - HEADER.size)),
    "huge": lambda _: send(HEADER.pack(b"CLRM", 0, 2, 2**63)),
    "twice": lambda frame: send(frame * 2),
}


def framed(worker, head, payload):
    text = json.dumps(head).encode()
    return HEADER.pack(b"CLRM", worker, len(text), len(payload)) + text + payload + b"\n"


def messages(stream):
    while len(header := stream.read(HEADER.size)) == HEADER.size:
        _, number, head_size, payload_size = HEADER.unpack(header)
        yield number, json.loads(stream.read(head_size)), stream.read(payload_size + 1)[:-1]


def main(name, fault, at, times, *program):
    with open(f"{name}.connections", "a") as connections:
        faulty = connections.tell() < int(times)
        connections.write("x")
    if fault == "vanish" and not faulty:
        sys.exit("No route to host")
    kind, count = at.split(":")
    left = int(count) if faulty else -1
    worker = subprocess.Popen(program, stdout=subprocess.PIPE).stdout
    send(worker.readline() + worker.readline())
    for number, head, payload in messages(worker):
        due = kind in (head["type"], *head)
        left -= due
        if not due or left:
            send(framed(number, head, payload))
            with Path(f"{name}.log").open("a") as log:
                print(json.dumps(head), file=log)
        elif fault in FAULTS:
            FAULTS[fault](framed(number, head, payload))
        else:
            send(framed(number, head | json.loads(fault), payload))


if __name__ == "__main__":
    main(*sys.argv[1:])
