"""Node.js: package.json, its package managers and their workspaces."""

from memtend.setup.stack import claims
from memtend.setup.stack.claims import MANAGER, PACKAGE, Claim, Found
from memtend.setup.stack.folder import File, Folder, at, names_at, text_at

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "Yarn",
    "bun.lock": "Bun",
    "bun.lockb": "Bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_MODULE_TYPES = {"module": "ES modules", "commonjs": "CommonJS modules"}


def read(folder: Folder) -> Found:
    workspace = folder.file("pnpm-workspace.yaml")
    yield from claims.members(workspace, names_at(workspace.yaml(), "packages"))
    if not (file := folder.file("package.json")):
        return
    document = file.json()
    version = text_at(document, "engines.node")
    runner = _manager(folder) or _manager(folder.top) or "npm"
    runtime = "Bun" if runner == "bun" and not version else "Node.js"
    yield from claims.language(runtime, file, version, file.sets("engines.node", version))
    yield from claims.pinned("Node.js", folder.file(".nvmrc", ".node-version"))
    yield from _package(folder, file, document)
    yield from _package_manager(folder, file, document)
    key = "workspaces.packages" if isinstance(at(document, "workspaces"), dict) else "workspaces"
    yield from claims.members(file, names_at(document, key))
    yield from _dependencies(file, document)
    yield from claims.scripts(file, at(document, "scripts"), lambda script: f"{runner} run {script}")


def _package(folder: Folder, file: File, document: object) -> Found:
    if name := text_at(document, "name"):
        yield Claim(PACKAGE, f"`{file.path}` describes the package `{name}`.", [file.sets("name", name)])
    kind = text_at(document, "type")
    if kind in _MODULE_TYPES:
        yield Claim("modules", f"`{file.path}` makes scripts {_MODULE_TYPES[kind]}.", [file.sets("type", kind)])
    if config := folder.file("tsconfig.json"):
        yield Claim("typescript", f"TypeScript is set up in `{config.path}`.", [config.exists()])


def _package_manager(folder: Folder, file: File, document: object) -> Found:
    # A hash may follow the version.
    if manager := text_at(document, "packageManager").partition("+")[0]:
        yield Claim(MANAGER, f"`{file.path}` names the package manager `{manager}`.", [file.uses(manager)])
    # Beside a manager that is named, another's lock file is a leftover.
    named = {lock: name for lock, name in _LOCKS.items() if name.lower() == manager.partition("@")[0]}
    yield from claims.locked(folder, named or _LOCKS)


def _dependencies(file: File, document: object) -> Found:
    for table, claim in (("dependencies", claims.dependencies), ("devDependencies", claims.dev_dependencies)):
        names = [name for name in names_at(document, table) if not name.startswith("@types/")]
        checks = {name: file.defines(f"{table}.{name}") for name in names}
        yield from claim(file, names, checks.__getitem__)


def _manager(folder: Folder) -> str:
    named = text_at(folder.file("package.json").json(), "packageManager").partition("@")[0]
    if named in map(str.lower, _LOCKS.values()):
        return named
    if lock := folder.file(*_LOCKS):
        return _LOCKS[lock.name].lower()
    return "pnpm" if folder.file("pnpm-workspace.yaml") else ""
