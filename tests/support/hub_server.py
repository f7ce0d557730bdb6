"""A loopback stand-in for the Hub: the endpoints that the real client needs, with the refusals that users meet."""

import base64
import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml
from babel import Locale

TOKEN, READ_TOKEN = "hf_stand_in", "hf_can_only_read"
LICENSES = ["apache-2.0", "mit", "cc0-1.0", "cc-by-4.0", "cc-by-sa-3.0", "cc-by-sa-4.0", "unknown", "other"]  # a few
LANGUAGES = {code for code in Locale("en").languages if code.isalpha()} | {"code", "multilingual"}
LARGE = (".parquet", ".safetensors", ".onnx")  # these go to storage first, and the commit only names them


def card_errors(card):
    header = re.match(r"\s*---\n(.*?)\n---", card, re.DOTALL)
    metadata = yaml.safe_load(header[1]) if header else {}
    errors = []
    if metadata.get("license", "other") not in LICENSES:
        errors.append(f'"license" must be one of [{", ".join(LICENSES)}]')
    languages = metadata.get("language", [])
    for place, code in enumerate(languages if isinstance(languages, list) else [languages]):
        if code not in LANGUAGES:
            errors.append(f'"language[{place}]" with value "{code}" is not valid. It must be an ISO 639 code.')
    return errors


class Repository:
    def __init__(self, private):
        self.private, self.files, self.commits = private, {}, 0
        self.revisions = {}  # a branch, tag or commit -> its own Repository

    def tag(self, name):
        self.revisions[name] = tagged = Repository(self.private)
        tagged.files = dict(self.files)
        self.revisions[tagged.sha] = tagged

    def at(self, revision):
        return self if revision in (None, "main", self.sha) else self.revisions.get(revision)

    @property
    def sha(self):
        return hashlib.sha1(f"{id(self)} {self.commits}".encode()).hexdigest()

    def entries(self, folder, recursive):
        prefix = f"{folder}/" if folder else ""
        entries = {}
        for path, content in self.files.items():
            if not path.startswith(prefix):
                continue
            parts = path.removeprefix(prefix).split("/")
            for depth in range(1, len(parts) + 1 if recursive else 2):
                name, kind = prefix + "/".join(parts[:depth]), "file" if depth == len(parts) else "directory"
                entries[name] = {"type": kind, "path": name, "size": len(content), "oid": _digest(content)}
        return list(entries.values())


def _digest(content):
    return hashlib.sha1(content).hexdigest()


def _named(request):
    return request.get("type") or "model", f"{request.get('organization') or 'someone'}/{request['name']}"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.created = {}, []
        self.stored, self.failing = {}, None  # large files by their hash; the step that fails: batch, storage or commit
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, home, token=TOKEN):
        """For a client in another process, since the libraries read these once."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        switches = {"HF_HUB_DISABLE_XET": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}
        return kept | switches | {"HF_ENDPOINT": self.url, "HF_TOKEN": token, "HF_HOME": str(home)}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, content, status=200, **headers):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(content)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def refuse(self, status, code):
        self.reply({"error": code}, status, X_Error_Code=code)

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, query = unquote(urlsplit(self.path).path), urlsplit(self.path).query
        if path == "/api/validate-yaml":
            return self.validate(json.loads(body)["content"])
        if path.startswith("/storage/"):
            return self.store(path.removeprefix("/storage/"), body)
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (TOKEN, READ_TOKEN):
            return self.refuse(401, "Unauthorized")
        if path.endswith("/auth-check/write") and token == TOKEN:
            return self.reply({})
        if token == READ_TOKEN and (self.command in ("POST", "DELETE") or path.endswith("/auth-check/write")):
            return self.refuse(403, "Forbidden")
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path == "/api/repos/delete":
            del self.server.repositories[_named(json.loads(body))]
            return self.reply({})
        if path.endswith(".git/info/lfs/objects/batch"):
            return self.reply({"objects": [self.place_for(large) for large in json.loads(body)["objects"]]})
        route = re.fullmatch(r"(?:/api)?(?:/(dataset|model)s)?/([^/]+/[^/]+)(?:/([\w-]+)/([^/]+)/?(.*))?", path)
        repository = route and self.server.repositories.get((route[1] or "model", route[2]))
        if not repository:
            return self.refuse(404, "RepoNotFound")
        if not repository.at(route[4]):
            return self.refuse(404, "RevisionNotFound")
        return self.act(repository.at(route[4]), route[2], route[3], route[5], query, body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def validate(self, card):
        errors = card_errors(card)
        if self.headers["Accept"] == "text/plain":
            answer = "\n".join(f"- Error: {error}" for error in errors).encode()
        else:
            answer = {"errors": [{"message": error} for error in errors], "warnings": []}
        self.reply(answer, 400 if errors else 200)

    def place_for(self, large):
        if self.server.failing == "batch":
            return large | {"error": {"code": 422, "message": "The storage limit is reached"}}
        return large | {"actions": {"upload": {"href": f"{self.server.url}/storage/{large['oid']}"}}}

    def store(self, digest, content):
        if self.server.failing == "storage" or hashlib.sha256(content).hexdigest() != digest:
            return self.refuse(400, "RequestTimeout")
        self.server.stored[digest] = content
        return self.reply({})

    def create(self, request):
        kind, repo_id = key = _named(request)
        answer = {"url": f"{self.server.url}/{'datasets/' * (kind == 'dataset')}{repo_id}"}
        if key in self.server.repositories:
            return self.reply(answer | {"error": "You already created this repo"}, 409)
        private = request.get("private") is True or request.get("visibility") == "private"
        self.server.repositories[key] = repository = Repository(private)
        repository.files[".gitattributes"] = b"*.parquet filter=lfs\n"
        self.server.created.append(repo_id)
        return self.reply(answer)

    def act(self, repository, repo_id, action, name, query, body):
        if action in (None, "revision"):
            siblings = [{"rfilename": path} for path in repository.files]
            self.reply({"id": repo_id, "sha": repository.sha, "private": repository.private, "siblings": siblings})
        elif action == "tree" and (
            (entries := repository.entries(name, "recursive=true" in query.lower())) or not name
        ):
            self.reply(entries)
        elif action == "preupload":
            modes = {f["path"]: "lfs" if f["path"].endswith(LARGE) else "regular" for f in json.loads(body)["files"]}
            self.reply({"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in modes]})
        elif action == "commit" and self.server.failing == "commit":
            self.refuse(400, "BadRequest")
        elif action == "commit":
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    repository.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "lfsFile":
                    repository.files[line["value"]["path"]] = self.server.stored[line["value"]["oid"]]
                elif line["key"] == "deletedFile":
                    del repository.files[line["value"]["path"]]
            repository.commits += 1
            self.reply(
                {"commitUrl": f"{self.server.url}/{repo_id}/commit/{repository.sha}", "commitOid": repository.sha}
            )
        elif action == "resolve" and name in repository.files:
            content = repository.files[name]
            self.reply(content, ETag=f'"{_digest(content)}"', X_Repo_Commit=repository.sha)
        else:
            self.refuse(404, "EntryNotFound")
