"""PHP: Composer."""

from memtend.setup.stack import claims
from memtend.setup.stack.claims import PACKAGE, Claim, Found
from memtend.setup.stack.folder import Folder, at, names_at, text_at


def read(folder: Folder) -> Found:
    if not (file := folder.file("composer.json")):
        return
    document = file.json()
    version = text_at(document, "require.php")
    yield from claims.language("PHP", file, version, file.sets("require.php", version))
    if name := text_at(document, "name"):
        yield Claim(PACKAGE, f"`{file.path}` describes the Composer package `{name}`.", [file.sets("name", name)])
    yield from claims.locked(folder, {"composer.lock": "Composer"})
    needs = [name for name in names_at(document, "require") if "/" in name]
    yield from claims.dependencies(file, needs, lambda name: file.defines(f"require.{name}"))
    needs = [name for name in names_at(document, "require-dev") if "/" in name]
    yield from claims.dev_dependencies(file, needs, lambda name: file.defines(f"require-dev.{name}"))
    yield from claims.scripts(file, at(document, "scripts"), lambda script: f"composer run {script}")
    if "phpunit/phpunit" in needs and (settings := folder.file("phpunit.xml", "phpunit.xml.dist")):
        yield from claims.built_in("PHPUnit", settings, test="vendor/bin/phpunit")
