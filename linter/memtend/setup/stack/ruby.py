"""Ruby: Bundler, gems and Rake."""

from memtend.setup.stack import claims
from memtend.setup.stack.claims import LINT, TEST, Found, Task
from memtend.setup.stack.folder import File, Folder

_QUOTED = r"[ (]+['\"]([^'\"#]+)['\"]"


def read(folder: Folder) -> Found:
    gemfile, specs = folder.file("Gemfile"), folder.files("*.gemspec")
    if not (gemfile or specs):
        return
    for file in (gemfile, *specs):
        for line in file.find(rf"(?:ruby|\w+\.required_ruby_version ?=){_QUOTED}\)?$"):
            yield from claims.language("Ruby", file, line[1], file.has(line.string))
    yield from claims.language("Ruby", gemfile or specs[0])
    yield from claims.pinned("Ruby", folder.file(".ruby-version"))
    yield from claims.locked(folder, {"Gemfile.lock": "Bundler"})
    for file in (*specs, gemfile):
        lines = file.find(rf"(?:gem|\w+\.add_(?:runtime_)?dependency){_QUOTED}")
        yield from claims.dependencies(file, [line[1] for line in lines])
    prefix = "bundle exec " if gemfile else ""
    yield from _tools(folder, [gemfile, *specs], prefix)
    yield from _rake_tasks(folder.file("Rakefile"), prefix)


def _tools(folder: Folder, manifests: list[File], prefix: str) -> Found:
    for purpose, tool, name in ((TEST, "rspec", ".rspec"), (LINT, "rubocop", ".rubocop.yml")):
        if settings := folder.file(name):
            is_bundled = any(tool in file.text for file in manifests)
            yield Task(purpose, prefix + tool if is_bundled else tool, settings.exists())


def _rake_tasks(rakefile: File, prefix: str) -> Found:
    # Only at the margin, since a task inside a namespace has a longer name.
    for line in rakefile.find(r"(?:task|Rake::TestTask\.new|RSpec::Core::RakeTask\.new)[ (]+:?(\w+)"):
        if (purpose := claims.purpose_of(line[1])) and f"\n{line[0]}" in f"\n{rakefile.text}":
            yield Task(purpose, f"{prefix}rake {line[1]}", rakefile.has(line.string))
