"""Small projects, each built in its own way, with what `init` should record of them."""

import json
from typing import NamedTuple


class Project(NamedTuple):
    """`edits` gives, for a fact's id, the file, old text and new text that make it false."""

    files: dict[str, str]
    facts: dict[str, str]
    edits: dict[str, tuple[str, str, str]]


NODE = Project(
    files={
        "package.json": json.dumps(
            {
                "name": "@acme/shop",
                "engines": {"node": ">=20"},
                "scripts": {"test": "vitest run", "lint": "eslint .", "build": "tsc -b", "start": "node ."},
                "dependencies": {"express": "^4"},
            },
            indent=2,
        ),
        "yarn.lock": "",
        ".nvmrc": "22\n",
    },
    facts={
        "nodejs-stack": "Node.js `>=20` is the version that `package.json` asks for.",
        "nodejs-version": "For development, `.nvmrc` selects Node.js `22`.",
        "nodejs-package": "`package.json` describes the package `@acme/shop`.",
        "nodejs-yarn-lock": "Yarn locks the dependencies in `yarn.lock`.",
        "nodejs-dependencies": "The dependencies in `package.json` include `express`.",
        "how-to-test": "To test: `yarn run test` (runs `vitest run`), from `package.json`.",
        "how-to-lint": "To lint: `yarn run lint` (runs `eslint .`), from `package.json`.",
        "how-to-build": "To build: `yarn run build` (runs `tsc -b`), from `package.json`.",
    },
    edits={
        "nodejs-stack": ("package.json", ">=20", ">=22"),
        "nodejs-version": (".nvmrc", "22", "24"),
        "nodejs-dependencies": ("package.json", "express", "fastify"),
        "how-to-test": ("package.json", "vitest run", "jest"),
    },
)

GO = Project(
    files={
        "go.mod": "module example.com/shop\n\ngo 1.22\n\nrequire (\n\ta.io/b v1.0.0\n\ta.io/c v2.0.0 // indirect\n)\n",
        "Makefile": "test:\n\tgo test -race ./...\n\nlint:\n\t$(LINTER) run\n\n# build:\n#\tgo build\n",
        ".gitlab-ci.yml": "unit:\n  script:\n    - go vet ./...\ndeploy:\n  script:\n    - make build\n",
    },
    facts={
        "go-stack": "Go `1.22` is the version that `go.mod` asks for.",
        "go-package": "`go.mod` describes the module `example.com/shop`.",
        "go-dependencies": "The dependencies in `go.mod` include `a.io/b`.",
        "how-to-test": "To test: `make test` (runs `go test -race ./...`), from `Makefile`.",
        "how-to-lint": "To lint: `make lint`, from `Makefile`.",
        "how-to-build": "To build: `go build ./...` (built into Go), from `go.mod`.",
        "ci-gitlab-ci": "CI's commands in `.gitlab-ci.yml` include `go vet ./...`.",
    },
    edits={
        "go-stack": ("go.mod", "1.22", "1.22.5"),
        "how-to-test": ("Makefile", " -race", ""),
        "how-to-lint": ("Makefile", "lint:", "check:"),
        "ci-gitlab-ci": (".gitlab-ci.yml", "go vet", "staticcheck"),
    },
)

RUST = Project(
    files={
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\nrust-version = "1.70"\n'
        '\n[dependencies]\nserde = "1"\n',
        "Cargo.lock": "",
        "justfile": "lint:\n    cargo clippy\n",
    },
    facts={
        "rust-stack": "Rust `1.70` is the version that `Cargo.toml` asks for.",
        "rust-edition": "`Cargo.toml` chooses Rust's `2021` edition.",
        "rust-package": "`Cargo.toml` describes the crate `shop`.",
        "rust-cargo-lock": "Cargo locks the dependencies in `Cargo.lock`.",
        "rust-dependencies": "The dependencies in `Cargo.toml` include `serde`.",
        "how-to-test": "To test: `cargo test` (built into Cargo), from `Cargo.toml`.",
        "how-to-lint": "To lint: `just lint` (runs `cargo clippy`), from `justfile`.",
        "how-to-build": "To build: `cargo build` (built into Cargo), from `Cargo.toml`.",
    },
    edits={
        "rust-stack": ("Cargo.toml", "1.70", "1.7"),
        "rust-edition": ("Cargo.toml", "2021", "2024"),
        "rust-dependencies": ("Cargo.toml", "serde =", "# serde ="),
    },
)

MAVEN = Project(
    files={
        "pom.xml": """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <parent><artifactId>acme-parent</artifactId></parent>
  <artifactId>shop</artifactId>
  <properties>
    <!-- <java.version>8</java.version> -->
    <maven.compiler.release>21</maven.compiler.release>
  </properties>
  <dependencies>
    <dependency><artifactId>guava</artifactId></dependency>
    <dependency><artifactId>junit-jupiter</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
""",
        "mvnw": "#!/bin/sh\n",
    },
    facts={
        "maven-stack": "Java `21` is the version that `pom.xml` compiles for.",
        "maven-package-manager": "Maven resolves the dependencies and runs the build, from `pom.xml`.",
        "maven-package": "`pom.xml` describes the artifact `shop`.",
        "maven-dependencies": "The dependencies in `pom.xml` include `guava`.",
        "maven-dev-dependencies": "The packages for tests and development in `pom.xml` include `junit-jupiter`.",
        "how-to-test": "To test: `./mvnw test` (built into Maven), from `pom.xml`.",
        "how-to-build": "To build: `./mvnw package` (built into Maven), from `pom.xml`.",
    },
    edits={"maven-stack": ("pom.xml", ">21<", ">25<"), "maven-dependencies": ("pom.xml", "guava", "vavr")},
)

MONOREPO = Project(
    files={
        "package.json": '{"packageManager": "pnpm@9.1.0", "scripts": {"test": "turbo test"}}',
        "pnpm-workspace.yaml": "packages:\n  - apps/*\n",
        "apps/web/package.json": '{"name": "web", "scripts": {"build": "vite build"}}',
        "services/api/pyproject.toml": '[project]\nrequires-python = ">=3.12"\n\n[tool.pytest.ini_options]\n',
        "examples/demo/go.mod": "module demo\n\ngo 1.20\n",
        ".github/workflows/ci.yml": "on: push\njobs:\n  api:\n    steps:\n      - run: pnpm install\n"
        "      - run: pytest -q\n        working-directory: services/api\n",
    },
    facts={
        "nodejs-stack": "Node.js is in use, with the manifest `package.json`.",
        "nodejs-workspace": "The workspace in `pnpm-workspace.yaml` has members that include `apps/*`.",
        "nodejs-package-manager": "`package.json` names the package manager `pnpm@9.1.0`.",
        "how-to-test": "To test: `pnpm run test` (runs `turbo test`), from `package.json`.",
        "ci-commands": "CI's commands in `.github/workflows/ci.yml` include `pytest -q` in `services/api`.",
        "apps-web-how-to-build": "To build in `apps/web/`: `pnpm run build` (runs `vite build`),"
        " from `apps/web/package.json`.",
        "services-api-python-stack": "Python `>=3.12` is the version that `services/api/pyproject.toml` asks for.",
        "services-api-how-to-test": "To test in `services/api/`: `pytest`, from `services/api/pyproject.toml`.",
    },
    edits={
        "nodejs-package-manager": ("package.json", "pnpm@9.1.0", "yarn@4.0.0"),
        "nodejs-workspace": ("pnpm-workspace.yaml", "apps/*", "packages/*"),
        "ci-commands": (".github/workflows/ci.yml", "pytest -q", "tox"),
        "services-api-python-stack": ("services/api/pyproject.toml", "3.12", "3.13"),
    },
)

PROJECTS = {"node": NODE, "go": GO, "rust": RUST, "maven": MAVEN, "monorepo": MONOREPO}
