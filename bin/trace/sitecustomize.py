# Python imports this at start-up in each process of a check, from a copy beside the trace's log. It notes what the
# process touches, and must change nothing else: it prints nothing, raises nothing and keeps no descriptor open.
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


def watch():
    # Taken now, since tests replace these with fakes.
    open_log, write, close, current_folder = os.open, os.write, os.close, os.getcwd
    join, split, is_absolute, decode = os.path.join, os.path.split, os.path.isabs, os.fsdecode
    exists = os.path.lexists
    log = join(FOLDER, "log")
    library = os.path.dirname(os.__file__)
    noted, searched = set(), set()

    # Importing json here would hide a project's own module of that name.
    def to_json(value):
        if isinstance(value, (list, tuple)):
            return "[%s]" % ",".join(map(to_json, value))
        if isinstance(value, bool):
            return "true" if value else "false"
        if not value.isprintable() or '"' in value or "\\" in value:
            value = "".join("\\u%04x" % ord(c) if c < " " or c in '"\\' else c for c in value)
        return '"%s"' % value

    def note(*record):
        line = to_json(record) + "\n"
        if line not in noted:
            noted.add(line)
            descriptor = open_log(log, os.O_WRONLY | os.O_APPEND)
            write(descriptor, line.encode("utf-8", "replace"))
            close(descriptor)

    def absolute(path):
        path = decode(path)
        return path if is_absolute(path) else join(current_folder(), path)

    def source_of(path):
        """An import that finds cached bytecode never opens the source."""
        folder, name = split(path)
        if sys.pycache_prefix and folder.startswith(sys.pycache_prefix):
            folder = folder[len(sys.pycache_prefix.rstrip(os.sep)):]
        elif folder.endswith("__pycache__"):
            folder = split(folder)[0]
        else:
            return path
        return join(folder, name.split("." + sys.implementation.cache_tag)[0] + ".py")

    def on_open(path, mode, flags):
        # The event leaves out a `dir_fd`, from which shutil opens names that mean nothing in the current folder.
        if path == log or (mode is None and not flags & os.O_CREAT and not is_absolute(path) and not exists(path)):
            return
        path = absolute(path)
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND) or "w" in (mode or ""):
            note("write", path)
        else:
            note("read", source_of(path) if path.endswith(".pyc") else path)

    def caller():
        """The first file on the stack that is neither this one nor Python's own, unless Python is importing."""
        frame = sys._getframe(1)
        while frame:
            file = frame.f_code.co_filename
            if "importlib" in file or "-packages" in file or not file.startswith((library, "<frozen", FOLDER)):
                return file
            frame = frame.f_back
        return "-packages"

    def on_list(path):
        file = caller()
        if "importlib" not in file:
            note("walk" if "-packages" in file else "list", absolute(path or "."))

    def on_stat(path):
        # Libraries look at every file on their way to a few.
        file = caller()
        if "importlib" not in file and "-packages" not in file:
            note("read", absolute(path))

    def on_import(module, _, folders, *rest):
        if "." not in module:
            note("import", module)
            for folder in set(folders or []) - searched:
                searched.add(folder)
                note("search", absolute(folder))

    def on_launch(words, env, cwd=None):
        env = os.environ if env is None else env
        words = ["shell", "-c", words] if isinstance(words, str) else [decode(word) for word in words]
        has_node_hook = "AGENT_HANDOFF_TRACE" in env and "node.cjs" in env.get("NODE_OPTIONS", "")
        note("launch", words, has_node_hook, FOLDER in env.get("PYTHONPATH", ""), absolute(cwd or "."))

    handlers = {
        "open": on_open,
        "import": on_import,
        "stat": on_stat,
        "os.listdir": on_list,
        "os.scandir": on_list,
        "os.rename": lambda old, new, *_: note("write", absolute(new)),
        "sqlite3.connect": lambda path: note("read", absolute(path)),
        "subprocess.Popen": lambda program, words, cwd, env: on_launch(words, env, cwd),
        "os.exec": lambda program, words, env: on_launch(words, env),
        "os.posix_spawn": lambda program, words, env: on_launch(words, env),
        "os.system": lambda script: on_launch(decode(script), None),
        "socket.bind": lambda _, address: isinstance(address, tuple) and note("listen"),
        "socket.connect": lambda _, address: isinstance(address, tuple) and note("connect"),
    }

    def on_event(event, arguments):
        if event in handlers:
            try:
                handlers[event](*arguments)
            except Exception:
                pass  # A descriptor in place of a path, or a trace that is over.

    class Watched:
        """No event tells of a stat. Unlike a function, this does not become a method when a class holds it."""

        def __init__(self, real):
            self.__wrapped__ = real

        def __call__(self, *arguments, **options):
            if options.get("dir_fd") is None:
                on_event("stat", arguments[:1])
            return self.__wrapped__(*arguments, **options)

        def __getattr__(self, name):
            return getattr(self.__wrapped__, name)

        def __reduce__(self):
            return self.__wrapped__.__reduce__()

    sys.addaudithook(on_event)
    for real in (os.stat, os.access):
        watched = Watched(real)
        watched.__module__ = "os"
        setattr(os, real.__name__, watched)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if real in able:
                able.add(watched)
    note("start", "python", sys.argv[0] if getattr(sys, "argv", None) else "")


def step_aside():
    """Leaves sys.path as it would have been, and runs the sitecustomize that this one hides."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    # This spelling marks a PYTHONPATH that was empty. In `$PYTHONPATH:src`, that means the current folder.
    was_empty_entry = len(entries) > 1 and os.path.join(FOLDER, ".") in entries
    sys.path[:] = [os.getcwd() if path == FOLDER else path for path in sys.path if path != FOLDER or was_empty_entry]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


try:
    watch()
except Exception:
    pass  # Before Python 3.8 there are no audit hooks, and the trace is then partial.
step_aside()
