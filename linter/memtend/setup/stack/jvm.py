"""Maven and Gradle."""

import re

from memtend.checks.items import SETS, Check
from memtend.setup.stack import claims
from memtend.setup.stack.claims import MANAGER, PACKAGE, Claim, Found
from memtend.setup.stack.folder import File, Folder

_COMPILER = "build//plugin[artifactId='maven-compiler-plugin']/configuration"
_JAVA_VERSIONS = (
    "properties/maven.compiler.release",
    f"{_COMPILER}/release",
    "properties/java.version",
    "properties/maven.compiler.source",
    f"{_COMPILER}/source",
)
_GRADLE_JAVA = (
    r"(?![/*]).{0,80}?(?:JavaLanguageVersion\.of\(|jvmToolchain\("
    r"|sourceCompatibility ?= ?(?:JavaVersion\.VERSION_|['\"])?)"
    r"(\d[\d._]*)"
)
_GRADLE_NEEDS = r"[ (]+(?:platform\()?['\"][\w.-]+:([\w.-]+)"
# Plugins that give a build the tasks `test` and `build`.
_JVM_PLUGIN = (
    r"(?:id|apply plugin:)?[ (]*['\"`]?(?:java|java-library|application|[\w.]+kotlin\.jvm)['\"`)]*(?: version.*)?$"
)


def maven(folder: Folder) -> Found:
    if not (file := folder.file("pom.xml")):
        return
    project = file.xml()
    for place in _JAVA_VERSIONS:
        if re.fullmatch(r"[\d.]+", version := project.findtext(place, "").strip()):
            check = Check(file.path, SETS, place.split("/")[-1], version)
            yield from claims.language("Java", file, version, check, claims.TARGETS)
    yield from claims.language("Maven", file)
    yield Claim(MANAGER, f"Maven resolves the dependencies and runs the build, from `{file.path}`.", [file.exists()])
    yield from _wrapper("Maven", folder.file(".mvn/wrapper/maven-wrapper.properties"))
    if name := project.findtext("artifactId", "").strip():
        yield Claim(PACKAGE, f"`{file.path}` describes the artifact `{name}`.", [file.uses(name)])
    yield from claims.members(file, [(module.text or "").strip() for module in project.iterfind("modules/module")])
    needs = {
        each.findtext("artifactId", "").strip(): each.findtext("scope") == "test"
        for each in project.iterfind("dependencies/dependency")
    }
    yield from claims.dependencies(file, [name for name, is_for_tests in needs.items() if not is_for_tests])
    yield from claims.dev_dependencies(file, [name for name, is_for_tests in needs.items() if is_for_tests])
    mvn = "./mvnw" if folder.file("mvnw") else "mvn"
    yield from claims.built_in("Maven", file, test=f"{mvn} test", build=f"{mvn} package")


def gradle(folder: Folder) -> Found:
    settings = folder.file("settings.gradle.kts", "settings.gradle")
    if not (file := folder.file("build.gradle.kts", "build.gradle") or settings):
        return
    for line in file.find(_GRADLE_JAVA):
        yield from claims.language("Java", file, line[1].replace("_", "."), file.has(line.string), claims.TARGETS)
    yield from claims.language("Gradle", file)
    yield from _wrapper("Gradle", folder.file("gradle/wrapper/gradle-wrapper.properties"))
    for line in settings.find(r"rootProject\.name ?= ?['\"]([\w.-]+)['\"]$"):
        yield Claim(PACKAGE, f"`{settings.path}` describes the project `{line[1]}`.", [settings.uses(line[1])])
    included = " ".join(line.string for line in settings.find(r"include\b"))
    yield from claims.members(settings, re.findall(r"['\"]:?([\w:-]+)['\"]", included))
    yield from claims.dependencies(file, [line[1] for line in file.find(f"(?:implementation|api){_GRADLE_NEEDS}")])
    yield from claims.dev_dependencies(file, [line[1] for line in file.find(f"testImplementation{_GRADLE_NEEDS}")])
    builds = [file, *folder.files("*/build.gradle*")]
    if any(each.find(_JVM_PLUGIN) or each.find(r"kotlin\(\"jvm\"\)") for each in builds):
        command = "./gradlew" if folder.file("gradlew") else "gradle"
        yield from claims.built_in("Gradle", file, test=f"{command} test", build=f"{command} build")


def _wrapper(tool: str, file: File) -> Found:
    for line in file.find(r"distributionUrl ?=.*/([a-z-]+-(\d[\w.-]*)-(?:bin|all)\.zip)$"):
        yield Claim("wrapper", f"The wrapper fetches {tool} `{line[2]}`, as `{file.path}` says.", [file.uses(line[1])])
