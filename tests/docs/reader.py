"""A reader who follows one page from top to bottom, in the working directory."""

import ast
import importlib
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from processes import DISREX

from . import commands
from .miniature import NOT_RUN, ONLY_PARSED, listed, shrink

_NAMED_OUTPUT = re.compile(
    r"""(?:--(?:out|output_dir|report|save-predictions) |annotate create |\b(?:out|output_dir)=")([^\s"]+)"""
)
_WRITES_DISREX = re.compile(r"^disrex (build|import) (?!--help)|\b(build|import_dataset)\(")
_PLACEHOLDER = re.compile(r"\.\.\.|\b[A-Z_]{3,}\b")
_CALL = re.compile(r"""[\w.]+\(.*["=].*\)|disrex\.[\w.]+\(.*\)""")
_PACKAGES = ("annotation", "dataset_script", "evaluation", "extraction", "modeling", "training")


class Reader:
    def __init__(self, page, web, capture, exits):
        self.page, self.web, self._capture, self._exits = page, web, capture, exits
        self._blocks = [block for block in page.blocks if not listed(NOT_RUN, block.language)]
        self.names = {}  # the variables of the Python examples
        self.results = {}  # each command's output, and each bare expression's value
        self._messages = {}  # what each command wrote to standard error

    def block(self, language, holding=""):
        """The text of a block of data or output, which must be taken before the page is followed."""
        block = next(block for block in self._blocks if block.language == language and holding in block.text)
        self._blocks.remove(block)
        return shrink(block.text, self.web)

    def result(self, example):
        """What the first example that holds these words gave."""
        return next(result for text, result in self.results.items() if example in text)

    def messages(self, command):
        """The log of the first command that holds these words."""
        return next(messages for line, messages in self._messages.items() if command in line)

    def follow(self, before=()):
        """Run the blocks, and then the complete examples in the prose. `before` maps words of a command to a step."""
        steps = dict(before)
        for block in self._blocks:
            assert block.language in ("bash", "python"), f"No test takes this with Reader.block:\n{block.text}"
            if block.language == "python":
                self._example(block.text, self.python)
                continue
            for line in commands.command_lines(block.text):
                for words in [words for words in steps if words in line]:
                    steps.pop(words)()
                if not listed(NOT_RUN | ONLY_PARSED, line):
                    self._example(line, self.shell)
        assert not steps, "no command has these words"

        for span in self.page.spans:
            if _CALL.fullmatch(span) and "..." not in span:
                self.names = _public_names() | self.names
                self._example(span, self.python)
            elif commands.IS_COMMAND.match(span) and _is_complete(span):
                self._example(span, self.shell)

    def shell(self, line, status=0):
        if re.match("disrex (annotate )?serve ", line):
            return self._serve(line)
        self._capture.readouterr()
        ended = commands.run(line)
        printed = self._capture.readouterr()
        assert ended == status, printed.err
        self.results[line], self._messages[line] = printed.out, printed.err
        return printed.err + printed.out

    def python(self, code):
        for statement in ast.parse(code).body:
            if isinstance(statement, ast.Expr):
                self.results[ast.get_source_segment(code, statement)] = eval(ast.unparse(statement), self.names)
            else:
                exec(ast.unparse(statement), self.names)

    def _example(self, text, run):
        """Examples that write to one place are alternatives, so each finds it empty, and must fill it."""
        text = shrink(text, self.web)
        outputs = [Path(name) for name in _NAMED_OUTPUT.findall(text) or ["disrex"] * bool(_WRITES_DISREX.search(text))]
        for path in outputs:
            assert path.resolve().is_relative_to(Path.cwd()), f"{text} writes outside the working directory"
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        try:
            run(text)
            assert all(path.exists() for path in outputs)
        except Exception as error:
            error.add_note(f"In {self.page.path.name}:\n{text}")
            raise

    def _serve(self, line):
        server = subprocess.Popen([*DISREX, *shlex.split(line)[1:], "--port", "0"], stdout=subprocess.PIPE, text=True)
        self._exits.enter_context(server)
        self._exits.callback(server.kill)
        self.results[line] = server.stdout.readline() + server.stdout.readline()
        assert "Listening on" in self.results[line]
        return self.results[line]


def _is_complete(command):
    """Prose often names a command with an option or two. One that names a file can be run."""
    words = shlex.split(shrink(command, ""))
    if any(map(_PLACEHOLDER.search, words)) or listed(NOT_RUN | ONLY_PARSED, command):
        return False
    return words[0] == "python" or any(word == "--help" or Path(word).exists() for word in words[2:])


def _public_names():
    """What a call in the prose may use without an import."""
    import datasets
    import transformers

    import disrex

    packages = [importlib.import_module(f"disrex.{name}") for name in _PACKAGES]
    names = {name: getattr(package, name) for package in packages for name in package.__all__}
    names |= {"load_dataset": datasets.load_dataset, "pipeline": transformers.pipeline}
    return names | {"AutoModel": transformers.AutoModel, "disrex": disrex, "hub_id": "someone/disrex-model"}
