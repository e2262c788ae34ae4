"""Rust: Cargo's packages and workspaces."""

from memtend.setup.stack import claims
from memtend.setup.stack.claims import PACKAGE, VERSION, Claim, Found
from memtend.setup.stack.folder import Folder, at, names_at, text_at


def read(folder: Folder) -> Found:
    if not (file := folder.file("Cargo.toml")):
        return
    document = file.toml()
    for table in ("package", "workspace.package"):
        if version := text_at(document, key := f"{table}.rust-version"):
            yield from claims.language("Rust", file, version, file.sets(key, version))
        if edition := text_at(document, key := f"{table}.edition"):
            yield Claim("edition", f"`{file.path}` chooses Rust's `{edition}` edition.", [file.sets(key, edition)])
    yield from claims.language("Rust", file)
    toolchain = folder.file("rust-toolchain.toml")
    if channel := text_at(toolchain.toml(), "toolchain.channel"):
        text = f"For development, `{toolchain.path}` selects Rust `{channel}`."
        yield Claim(VERSION, text, [toolchain.sets("toolchain.channel", channel)])
    yield from claims.pinned("Rust", folder.file("rust-toolchain"))
    if name := text_at(document, "package.name"):
        yield Claim(PACKAGE, f"`{file.path}` describes the crate `{name}`.", [file.sets("package.name", name)])
    yield from claims.locked(folder, {"Cargo.lock": "Cargo"})
    yield from claims.members(file, names_at(document, "workspace.members"))
    needs = names_at(document, "dependencies") or names_at(document, "workspace.dependencies")
    yield from claims.dependencies(file, needs, lambda name: file.defines(f"dependencies.{name}"))
    needs = names_at(document, "dev-dependencies")
    yield from claims.dev_dependencies(file, needs, lambda name: file.defines(f"dev-dependencies.{name}"))
    every = " --workspace" if at(document, "workspace.members") else ""
    yield from claims.built_in("Cargo", file, test=f"cargo test{every}", build=f"cargo build{every}")
