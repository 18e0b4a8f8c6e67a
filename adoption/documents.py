"""The documents of each case: a crate's fixtures, what a tool prints, or made from a fixed seed.

Each function here maps the names of a group's cases to lists of files or JSON values.
"""
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

# The scratch folder, and what `cargo metadata` prints for the eight crates.
Context = namedtuple("Context", "scratch metadata")

WORDS = "buffer client config decode error field handle index layout match naïve parse request stream value".split()
rng = random.Random()


def write(context, group):
    rng.seed(group)
    folder = context.scratch / "documents" / group
    shutil.rmtree(folder, ignore_errors=True)
    for case, items in GROUPS[group](context, context.scratch / "crates" / group).items():
        (folder / case).mkdir(parents=True)
        for i, item in enumerate(items):
            if isinstance(item, Path):
                shutil.copyfile(item, folder / case / f"{i}-{item.name}")
            else:
                text = json.dumps(item, ensure_ascii=False, separators=(",", ":"))
                (folder / case / f"{i}.json").write_bytes(text.encode())


def words(count, between=" "):
    return between.join(rng.choices(WORDS, k=count))


def digest():
    return rng.randbytes(32).hex()


def some(make, least, most=0):
    return [make() for _ in range(rng.randint(least, max(least, most)))]


def maybe(**fields):
    return {key: value for key, value in fields.items() if rng.random() < 0.5}


def files(folder, pattern):
    return sorted(folder.glob(pattern))


def cargo_metadata(context, _):
    return {"metadata": [json.loads(context.metadata)]}


def rustdoc_types(context, crate):
    [semver] = [p for p in json.loads(context.metadata)["packages"] if p["name"] == "semver"]
    [library] = [target for target in semver["targets"] if target["kind"] == ["lib"]]
    command = ["rustdoc", library["src_path"], "--crate-name=semver", "--edition", library["edition"]]
    command += ["-Zunstable-options", "--output-format=json", "--document-private-items", "--cap-lints=allow"]
    subprocess.run([*command, "-o", context.scratch], env=os.environ | {"RUSTC_BOOTSTRAP": "1"}, check=True)

    file = context.scratch / "semver.json"
    printed = json.loads(file.read_bytes())["format_version"]
    known = int(re.search(rb"const FORMAT_VERSION: u32 = (\d+)", (crate / "src/lib.rs").read_bytes())[1])
    if printed != known:
        sys.exit(f"rustdoc prints format {printed} and rustdoc-types reads {known}; pin 0.{printed} in adoption/run")
    return {"crate": [file]}


def docker_compose_types(_, crate):
    return {"compose": files(crate, "tests/fixtures/**/*.y*ml")}


def openapiv3(_, crate):
    large = {"stripe": "stripe.yaml", "slack": "slack.json", "twilio": "twilio.json"}
    others = [file for file in files(crate, "fixtures/*") if file.name not in large.values()]
    return {case: [crate / "fixtures" / name] for case, name in large.items()} | {"others": others}


def oci_spec(_, crate):
    return {
        "runtime": [file for file in files(crate, "src/runtime/test/fixture/*") if "state" not in file.name],
        "config": files(crate, "test/data/config.json"),
        "manifest": files(crate, "test/data/manifest.json"),
        "index": files(crate, "test/data/index.json"),
    }


def lsp_types(*_):
    def span():
        line, start = rng.randrange(2000), rng.randrange(60)
        return {"start": {"line": line, "character": start}, "end": {"line": line, "character": start + 9}}

    def uri():
        return f"file:///project/src/{rng.randrange(10**6)}.rs"

    def edit():
        return {"range": span(), "newText": words(2, "_")}

    def completion():
        markup = {"kind": "markdown", "value": f"{words(12)}\n\n```rust\n{words(4)}\n```"}
        both = {"newText": words(1), "insert": span(), "replace": span()}
        return (
            {"label": words(2, "_"), "kind": rng.randint(1, 25), "detail": f"fn({words(3, ', ')})"}
            | maybe(documentation=rng.choice([markup, words(8)]), deprecated=False, sortText=digest()[:8])
            | {"insertTextFormat": 2, "textEdit": rng.choice([edit(), both])}
            | maybe(additionalTextEdits=[edit()], data={"position": span()["start"], "imports": [words(3, "::")]})
        )

    def diagnostic():
        related = [{"location": {"uri": uri(), "range": span()}, "message": words(5)}]
        code = rng.choice(["E0308", 2304])
        head = {"range": span(), "severity": rng.randint(1, 4), "code": code, "source": "rustc", "message": words(9)}
        return head | maybe(relatedInformation=related, tags=[1], data={"rendered": words(20)})

    def symbol(depth=2):
        children = {"children": some(lambda: symbol(depth - 1), 0, 5)} if depth else {}
        head = {"name": words(2, "_"), "detail": words(4), "kind": rng.randint(1, 26)}
        return head | {"range": span(), "selectionRange": span()} | children

    def change():
        edits = {"textDocument": {"uri": uri(), "version": rng.choice([None, 7])}, "edits": some(edit, 1, 12)}
        return edits if rng.random() < 0.9 else {"kind": "rename", "oldUri": uri(), "newUri": uri()}

    dynamic, formats = {"dynamicRegistration": True}, ["markdown", "plaintext"]
    kinds, tags = {"valueSet": list(range(1, 26))}, {"valueSet": [1]}
    item = {"snippetSupport": True, "documentationFormat": formats, "tagSupport": tags}
    tokens = {"requests": {"range": True, "full": {"delta": True}}, "tokenTypes": WORDS, "tokenModifiers": WORDS}
    capabilities = {
        "workspace": {
            "applyEdit": True,
            "workspaceEdit": {"resourceOperations": ["create", "rename"], "failureHandling": "textOnlyTransactional"},
            "symbol": dynamic | {"symbolKind": kinds, "tagSupport": tags},
        },
        "textDocument": {
            "completion": dynamic | {"completionItem": item, "completionItemKind": kinds},
            "hover": dynamic | {"contentFormat": formats},
            "publishDiagnostics": {"relatedInformation": True, "tagSupport": tags},
            "semanticTokens": dynamic | tokens | {"formats": ["relative"]},
        }
        | dict.fromkeys(["references", "definition", "formatting", "rename", "codeLens", "foldingRange"], dynamic),
        "general": {"positionEncodings": ["utf-16"]},
        "experimental": {"snippetTextEdit": True, "commands": {"commands": WORDS}},
    }
    client = {"processId": 4711, "rootUri": uri(), "capabilities": capabilities, "trace": "off"}
    return {
        "initialize": [client | {"workspaceFolders": [{"uri": uri(), "name": "project"}]}],
        "completion": [{"isIncomplete": True, "items": some(completion, 300)}],
        "diagnostics": [{"uri": uri(), "diagnostics": some(diagnostic, 100), "version": 3}],
        "symbols": [some(symbol, 40)],
        "edit": [{"changes": {uri(): some(edit, 1, 12) for _ in range(20)}, "documentChanges": some(change, 40)}],
        "tokens": [{"resultId": "1", "data": some(lambda: rng.randrange(30), 10000)}],
    }


def gltf_json(_, crate):
    def floats(count):
        return some(lambda: round(rng.uniform(-1, 1), 7), count)

    def index():
        return rng.randrange(200)

    def accessor():
        head = {"bufferView": index(), "byteOffset": 12 * index(), "componentType": 5126, "count": index()}
        return head | {"type": "VEC3"} | maybe(min=floats(3), max=floats(3))

    def mesh():
        attributes = {name: index() for name in ["POSITION", "NORMAL", "TEXCOORD_0"]}
        primitive = {"attributes": attributes, "indices": index(), "material": index(), "mode": 4}
        return {"name": words(2), "primitives": [primitive]}

    def node():
        place = maybe(rotation=floats(4), scale=floats(3), translation=floats(3))
        return maybe(children=some(index, 1, 4), extras={"tag": words(1)}) | {"mesh": index(), "name": words(2)} | place

    def material():
        surface = {"baseColorFactor": floats(4), "baseColorTexture": {"index": index()}, "metallicFactor": 0.5}
        return {"alphaMode": rng.choice(["OPAQUE", "MASK"]), "name": words(2), "pbrMetallicRoughness": surface}

    def view():
        return {"buffer": 0, "byteLength": 12 * index(), "byteOffset": 480 * index(), "target": 34962}

    parts = {"accessors": accessor, "bufferViews": view, "materials": material, "meshes": mesh, "nodes": node}
    scene = {"asset": {"version": "2.0"}, "buffers": [{"byteLength": 10**6, "uri": "scene.bin"}]}
    scene |= {key: some(make, 200) for key, make in parts.items()} | {"scene": 0, "scenes": [{"nodes": [0]}]}
    return {"fixtures": files(crate, "tests/*.gltf"), "scene": [scene]}


def bollard_stubs(*_):
    def labels():
        return {f"com.example.{words(2, '.')}": words(1) for _ in range(rng.randrange(6))}

    def port():
        return {"PrivatePort": rng.randrange(9000), "Type": rng.choice(["tcp", "udp", ""])} | maybe(PublicPort=8080)

    def container():
        network = {"IPAMConfig": None, "Links": None, "NetworkID": digest(), "EndpointID": digest(), "IPPrefixLen": 16}
        mount = {"Type": "volume", "Name": digest(), "Destination": "/" + words(2, "/"), "Mode": "z", "RW": True}
        return {
            "Id": digest(), "Names": ["/" + words(2, "_")], "Image": words(2, "/"), "ImageID": "sha256:" + digest(),
            "Command": words(4), "Created": rng.randrange(2**31), "Ports": some(port, 0, 3), "Labels": labels(),
            "State": rng.choice(["running", "exited"]), "Status": "Up 2 hours", "HostConfig": {"NetworkMode": "bridge"},
            "NetworkSettings": {"Networks": {"bridge": network}}, "Mounts": [mount],
        }

    def image():
        return {
            "Containers": -1, "Created": rng.randrange(2**31), "Id": "sha256:" + digest(), "Labels": labels() or None,
            "ParentId": "", "RepoDigests": some(digest, 0, 2) or None, "RepoTags": [words(2, ":")], "SharedSize": -1,
            "Size": rng.randrange(2**30),
        }

    return {"containers": [some(container, 100)], "images": [some(image, 200)]}


def aws_lambda_events(_, crate):
    patterns = {
        "alarm": "cloudwatch-alarm-[cm]*", "apigw": "apigw-request*",
        "cloudformation": "cloudformation-custom-resource-[cdu]*", "codebuild": "codebuild-*",
        "documentdb": "documentdb-*", "dynamodb": "dynamodb-*", "kinesis": "kinesis-event*", "s3": "s3-event*",
        "sns": "sns-event-obj*", "sqs": "sqs-event*",
    }
    return {case: files(crate, f"src/fixtures/example-{pattern}") for case, pattern in patterns.items()}


def jsonrpsee_types(*_):
    def request():
        name = rng.choice([rng.randrange(1000), digest()[:8], None])
        return {"jsonrpc": "2.0", "id": name, "method": words(2, "_")} | maybe(params=[digest(), {"full": True}])

    def notification():
        payload = {"subscription": rng.choice([7, digest()[:8]]), "result": some(digest, 0, 3)}
        return {"jsonrpc": "2.0", "method": words(2, "_"), "params": payload}

    def error():
        return {"code": rng.choice([-32700, -32601, 5]), "message": words(4)} | maybe(data={"at": words(1)})

    return {"requests": [some(request, 100)], "notifications": [some(notification, 100)], "errors": [some(error, 100)]}


def sentry_types(*_):
    def frame():
        head = {"function": words(3, "::"), "filename": words(1) + ".rs", "lineno": rng.randrange(900)}
        return head | maybe(in_app=True, instruction_addr=hex(rng.randrange(2**40)), vars={"n": 1})

    def event():
        crumb = {"timestamp": 1700000000.25, "type": "http", "level": "warning", "data": {"status": 503}}
        exception = {"type": "panic", "value": words(6), "stacktrace": {"frames": some(frame, 5, 20)}}
        return {
            "event_id": digest()[:32], "level": "fatal", "timestamp": "2024-05-01T10:00:00Z", "release": "app@1.0",
            "user": {"id": "7", "ip_address": rng.choice(["{{auto}}", "192.0.2.1"]), "plan": words(1)},
            "request": {"url": "https://example.com/a?b=1", "method": "GET", "headers": {"Accept": "*/*"}},
            "contexts": {"os": {"type": "os", "name": "Linux", "arch": "x86"}, "mine": {"type": "unknown", "a": 1}},
            "breadcrumbs": {"values": [crumb]}, "exception": {"values": [exception]}, "tags": {"area": words(1)},
        }

    return {"events": [some(event, 20)]}


def value(*_):
    found = files(Path(os.environ.get("RTYPE_SHARED", "")), "corpora/*.json")
    return {file.stem: [file] for file in found} or sys.exit("RTYPE_SHARED must name a folder with corpora/*.json")


def rows(*_):
    def row():
        return {"id": rng.randrange(10**6), "name": words(2), "active": rng.random() < 0.5, "tags": WORDS[:2]}

    def coded():
        return {"id": rng.randrange(10**6), "name": words(2), "level": rng.choice([1, 2, 4]), "sign": rng.choice([-1, 1])}

    return {
        "under-hook": [{"rows": some(row, 2000), "next": None}],
        "hook-in-each": [some(lambda: row() | maybe(tags=None), 2000)],
        "repr": [some(coded, 2000)],
    }


GROUPS = {
    "bollard-stubs": bollard_stubs,
    "cargo_metadata": cargo_metadata,
    "docker-compose-types": docker_compose_types,
    "gltf-json": gltf_json,
    "lsp-types": lsp_types,
    "oci-spec": oci_spec,
    "openapiv3": openapiv3,
    "rustdoc-types": rustdoc_types,
    "aws_lambda_events": aws_lambda_events,
    "jsonrpsee-types": jsonrpsee_types,
    "sentry-types": sentry_types,
    "value": value,
    "rows": rows,
}
