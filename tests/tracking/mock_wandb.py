"""As much of W&B's server as the client needs, on the loopback interface."""

import gzip
import json
import re
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class StoredRun:
    fields: dict = field(default_factory=dict)
    lines: list = field(default_factory=list)
    exit_code: int | None = None

    @property
    def config(self):
        return {key: item["value"] for key, item in json.loads(self.fields["config"]).items()}

    @property
    def rows(self):
        return [without_internals(json.loads(line)) for line in self.lines]


def without_internals(row):
    return {key: value for key, value in row.items() if not key.startswith("_")}


class MockWandb(ThreadingHTTPServer):
    """Rows are appended whatever their offset, so one that is sent twice shows twice."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs = defaultdict(StoredRun)
        self.artifacts = {}  # Each version's file names, by name and digest.
        self.requests = []  # Paths and bodies.
        self.faults = {}  # For the end of a path: a status, or "hang".
        self.hanging, self.closing = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed in mid-request."""

    def of_type(self, job_type):
        return [run for run in list(self.runs.values()) if run.fields.get("jobType") == job_type]

    def answer(self, path, body):
        if path == "/graphql":
            request = json.loads(body)
            operation = re.search(r"(?:query|mutation)\s+(\w+)", request["query"])[1]
            return {"data": self._graphql(operation, request.get("variables") or {})}
        if path.endswith("/file_stream"):
            run, request = self.runs[path.split("/")[-2]], json.loads(body)
            run.lines += request.get("files", {}).get("wandb-history.jsonl", {}).get("content", [])
            run.exit_code = request.get("exitcode", run.exit_code)
        return {}

    def _graphql(self, operation, given):
        upload = {"uploadUrl": f"{self.url}/storage", "uploadHeaders": []}
        match operation:
            case "UpsertBucket":
                name = given.get("name") or given["id"]
                fields = self.runs[name].fields
                fields |= {key: value for key, value in given.items() if value is not None}
                project = {"name": fields["project"], "entity": {"name": fields.get("entity") or "me"}}
                bucket = {"id": name, "name": name, "displayName": fields.get("displayName")}
                return {"upsertBucket": {"bucket": bucket | {"project": project}}}
            case "Viewer" | "GetViewer":
                return {"viewer": {"id": "me", "entity": "me", "username": "me", "teams": {"edges": []}}}
            case "ArtifactType":
                return {"project": None}
            case "ArtifactByID":
                return {"artifact": _saved_artifact(given["id"])}
            case "RunResumeStatus":
                run = self.runs.get(given["name"])
                return {"model": {"bucket": run and _resume_status(given["name"], run)}}
            case "CreateRunFiles":
                files = [{"name": name} | upload for name in given["files"]]
                return {"createRunFiles": {"runID": given["run"], "uploadHeaders": [], "files": files}}
            case "CreateArtifact":
                version = f"{given['input']['artifactCollectionName']}:{given['input']['digest']}"
                state = "COMMITTED" if version in self.artifacts else "PENDING"
                self.artifacts.setdefault(version, set())
                return {"createArtifact": {"artifact": {"id": version, "state": state}}}
            case "CreateArtifactManifest" | "UpdateArtifactManifest":
                key = operation[0].lower() + operation[1:]
                return {key: {"artifactManifest": {"id": "manifest", "file": {"id": "file"} | upload}}}
            case "CreateArtifactFiles":
                edges = []
                for file in given["input"]["artifactFiles"]:
                    self.artifacts[file["artifactID"]].add(file["name"])
                    edges.append({"node": {"artifact": {"id": file["artifactID"]}} | upload})
                return {"createArtifactFiles": {"files": {"edges": edges}}}
        return {}


def _resume_status(name, run):
    return {
        "id": name,
        "name": name,
        "config": run.fields.get("config", "{}"),
        "tags": run.fields.get("tags", []),
        "historyLineCount": len(run.lines),
        "historyTail": json.dumps(run.lines[-1:]),
        "eventsLineCount": 0,
        "eventsTail": "[]",
        "logLineCount": 0,
        "summaryMetrics": "{}",
        "wandbConfig": '{"t": 1}',
    }


def _saved_artifact(version):
    name, digest = version.split(":")
    return (
        {"id": version, "digest": digest, "state": "COMMITTED", "tags": [], "createdAt": "2020-01-01"}
        | {"artifactSequence": {"name": name, "project": None}, "artifactType": {"name": name}}
        | dict.fromkeys(["description", "metadata", "historyStep", "commitHash", "updatedAt"])
        | dict.fromkeys(["versionIndex", "ttlDurationSeconds", "ttlIsInherited", "size", "fileCount"], 0)
    )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        server.requests.append((self.path, body))
        status = next((fault for end, fault in server.faults.items() if self.path.endswith(end)), 200)
        if status == "hang":
            server.hanging.set()
            server.closing.wait()
            return
        answer = json.dumps(server.answer(self.path, body) if status == 200 else {}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_PUT = do_GET = do_POST

    def log_message(self, *arguments):
        pass
