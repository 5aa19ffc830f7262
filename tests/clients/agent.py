"""Usage: agent.py TEST [COMPILER ARGS...]
Runs one test of `irstep mcp`, with the official SDK as the client. tests/e2e/mcp.bats has the inputs."""
import json
import os
import subprocess
import sys
from pathlib import Path

import anyio
import jsonschema
from mcp import Client, StdioServerParameters

IRSTEP = os.environ["IRSTEP"]
COMMAND = sys.argv[2:]
MOST_BYTES = 24_000


def shell(*words):
    return subprocess.run([IRSTEP, *words], capture_output=True, check=True, encoding="utf-8").stdout


def shell_rows(question, *words):
    return [json.loads(line) for line in shell(question, "--json", *words).splitlines()]


async def call(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    answer = result.structured_content
    assert result.is_error == fails, answer
    assert json.loads(result.content[0].text) == answer
    assert len(result.content[0].text.encode()) < MOST_BYTES
    return answer


async def pages(client, tool, **arguments):
    found = [await call(client, tool, **arguments)]
    while "next" in found[-1]:
        found.append(await call(client, tool, **arguments, **found[-1]["next"]))
    return found


async def schemas(client):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    usage = shell("--help")
    questions = usage.split("Questions")[1].split("\n\n")[0].splitlines()[1::2]
    assert set(tools) == {line.split()[0] for line in questions} | {"record", "check"}
    for name, tool in tools.items():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert ("recording" in tool.input_schema["required"]) == (name not in ("record", "check"))
    assert tools["log"].input_schema["properties"]["all"]["type"] == "boolean"
    assert "op" in tools["whynot"].input_schema["required"]
    assert "html" in tools["export"].input_schema["properties"]["format"]["enum"]


async def route(client):
    checked = await call(client, "check", command=COMMAND)
    recording, finding = checked["about"]["recording"], checked["rows"][0]
    assert checked["status"] == 1 and "does not dominate" in finding["message"]
    assert (await call(client, "why", recording=recording))["rows"] == shell_rows("why", recording)
    assert "faulty.use" in json.dumps(await call(client, "diff", recording=recording, step=finding["step"]))
    reduced = await call(client, "reduce", recording=recording, output="test.mlir", yes=True)
    assert reduced["rows"][0]["confirmed"] and "// RUN:" in Path("test.mlir").read_text()

    assert (await call(client, "why", recording=recording, markdown=True))["rows"] == [{"text": shell("why", "--markdown", recording)}]
    mistyped = await call(client, "record", command=[*COMMAND, "--mistyped"], recording=recording)
    assert mistyped["status"] == 1 and "steps" not in mistyped["about"] and "mistyped" in mistyped["about"]["stderr"]

    assert "colour" in (await call(client, "log", fails=True, recording=recording, colour=True))["error"]
    assert "No such file" in (await call(client, "why", fails=True, recording="absent"))["error"]
    assert "no-such-compiler" in (await call(client, "check", fails=True, command=["no-such-compiler"]))["error"]
    await call(client, "log", fails=True, recording=recording, offset=-1)
    await call(client, "record", fails=True)


async def paging(client):
    log = await pages(client, "log", recording="long.irstep")
    assert len(log) > 1 and [row for page in log for row in page["rows"]] == shell_rows("log", "long.irstep")
    text = [page["rows"][0]["text"] for page in await pages(client, "log", recording="long.irstep", text=True)]
    assert len(text) > 3 and "".join(text) == shell("log", "long.irstep")
    some = await call(client, "log", recording="long.irstep", offset=7, limit=2)
    assert [row["step"] for row in some["rows"]] == [7, 8] and some["next"] == {"offset": 9}

    parts = [page["rows"][0] for page in await pages(client, "show", recording="wide.irstep", step="last")]
    assert [part.get("continues") for part in parts] == ["text"] * (len(parts) - 1) + [None]
    assert len(parts) > 3 and "".join(part["text"] for part in parts) == shell_rows("show", "wide.irstep", "last")[0]["text"]
    await call(client, "info", recording="wide.irstep", op="func.func")


async def consent(client):
    """The compiler is a script that counts its runs in a file."""
    runs = Path("runs")
    await call(client, "record", command=COMMAND, recording="run.irstep")
    runs.unlink()
    refused = await call(client, "reduce", fails=True, recording="run.irstep")
    assert COMMAND[0] in " ".join(refused["remarks"])
    await call(client, "check", fails=True, file="lit.mlir", run="1")
    await call(client, "check", fails=True, command=COMMAND, offset=1)
    assert not runs.exists()
    await call(client, "check", file="lit.mlir", run="1", yes=True)
    assert runs.read_text() == "ran\n"


async def streams(client):
    """The script would eat the next request, and answer it too."""
    script = """cat >>stolen; ls -l /proc/self/fd/ >>descriptors; echo '{"jsonrpc":"2.0","id":3,"result":{}}'; exec "$@" """
    Path("my-opt").write_text(f"#!/bin/sh\nset -- '{COMMAND[0]}' \"$@\"\n{script}")
    Path("my-opt").chmod(0o755)
    command = [os.path.abspath("my-opt"), *COMMAND[1:]]
    assert (await call(client, "record", command=command, recording="run.irstep"))["about"]["findings"] == 1
    assert len((await call(client, "check", command=command))["rows"]) == 1
    assert (await call(client, "repro", recording="run.irstep", yes=True))["rows"][0]["confirmed"]
    assert Path("stolen").read_text() == ""
    server = subprocess.run(["pgrep", "-P", str(os.getpid())], capture_output=True, text=True, check=True).stdout.split()[0]
    held = {os.readlink(path) for path in Path(f"/proc/{server}/fd").iterdir()} - {os.readlink(f"/proc/{server}/fd/2")}
    protocol = {name for name in held if name.startswith(("pipe:", "socket:"))}
    assert len(protocol) >= 2 and not any(name in Path("descriptors").read_text() for name in protocol)


async def cancelling(client):
    """The compiler never ends."""
    messages = []
    with anyio.CancelScope() as scope:
        async def note(progress, _total, message):
            messages.append((progress, message))
            if len(messages) > 1 and "steps" in message:
                scope.cancel()
        command = ["sh", "-c", 'echo $$ >pid; exec "$@"', "sh", *COMMAND]
        await client.call_tool("record", {"command": command, "recording": "run.irstep"}, progress_callback=note)
    assert scope.cancelled_caught and messages[0][0] < messages[1][0]
    assert (await call(client, "log", recording="run.irstep"))["rows"]
    status = Path(f"/proc/{Path('pid').read_text().strip()}/status")
    assert not status.exists() or "zombie" in status.read_text()


async def main():
    with anyio.fail_after(300):
        async with Client(StdioServerParameters(command=IRSTEP, args=["mcp"], env=dict(os.environ))) as client:
            await globals()[sys.argv[1]](client)


anyio.run(main)
