""".NET: projects, solutions and the SDK."""

import re

from memtend.checks.items import SETS, Check
from memtend.setup.stack import claims
from memtend.setup.stack.claims import VERSION, Claim, Found
from memtend.setup.stack.folder import Folder


def read(folder: Folder) -> Found:
    sdk = folder.file("global.json")
    # The file may have comments, which JSON's parser refuses.
    for version in re.findall(r'"sdk"\s*:\s*\{[^{}]{0,500}?"version"\s*:\s*"([\w.-]+)"', sdk.text):
        text = f"For development, `{sdk.path}` selects the .NET SDK `{version}`."
        yield Claim(VERSION, text, [sdk.sets("sdk.version", version)])
    solutions, projects = folder.files("*.sln") + folder.files("*.slnx"), folder.files("*.[cfv][sb]proj")
    for file in solutions[:1]:
        yield from claims.members(file, re.findall(r"[\"\\/]([\w.-]++)(?<=proj)\"", file.text))
    for file in projects[:1]:
        project = file.xml()
        for tag in ("TargetFramework", "TargetFrameworks"):
            if re.fullmatch(r"[\w.;-]+", target := project.findtext(f"PropertyGroup/{tag}", "").strip()):
                yield from claims.language(".NET", file, target, Check(file.path, SETS, tag, target), claims.TARGETS)
        yield from claims.language(".NET", file)
        yield from claims.dependencies(file, [each.get("Include", "") for each in project.iter("PackageReference")])
    yield from claims.locked(folder, {"packages.lock.json": "NuGet"})
    for file in solutions[:1] or projects[:1]:
        yield from claims.built_in(".NET", file, build=f"dotnet build {file.name}")
        if solutions or "Microsoft.NET.Test.Sdk" in file.text:
            yield from claims.built_in(".NET", file, test=f"dotnet test {file.name}")
