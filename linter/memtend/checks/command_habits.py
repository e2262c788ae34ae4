"""What is known of how common programs read their words. A key is a program, or a program and its subcommand."""

# Their first operand is one of many files or targets, and no subcommand.
WITHOUT_SUBCOMMANDS = "rm rmdir mv cp cat chmod chown touch mkdir kill pkill killall make gradle gradlew mvn mvnw rake"
# A second subcommand follows these.
GROUPS = (
    *("gh", "glab", "aws", "az", "gcloud", "docker", "podman", "npm run", "pnpm run", "yarn run", "uv pip"),
    *("git stash", "git remote", "git worktree", "git submodule", "terraform state", "terraform workspace"),
    *("supabase", "prisma migrate", "dotnet ef", "kubectl delete", "kubectl rollout", "kubectl config", "helm repo"),
    *("npm cache", "npm config", "go mod"),
)
# Their long options have one dash, so `-delete` is no bundle of letters.
WITHOUT_BUNDLES = ("find", "terraform", "tofu", "go", "java", "gcc", "clang", "ffmpeg", "openssl", "xcodebuild")
# Of those, these read two dashes as one.
EITHER_DASHES = ("terraform", "tofu", "go")
# Their words are text, whatever they look like.
PRINTERS = ("echo", "printf", "grep", "egrep", "rg", "man")
SHELLS = ("sh", "bash", "zsh", "dash")
INTERPRETERS = ("python", *SHELLS)
# Their first operand is the script that they run.
SCRIPT_RUNNERS = ("node", "tsx", "ts-node", "ruby", "php", "perl")
# Options whose value is never a subcommand, an operand or another option.
TAKES_VALUE = {
    "": "--message --grep --title --body --search",
    "git": "-C -c --git-dir --work-tree --namespace",
    "git commit": "-m -F -C -c --author",
    "git merge": "-m",
    "git tag": "-m",
    "git stash": "-m",
    "git log": "-S -G -n",
    "git push": "-o --push-option",
    "git clean": "-e",
    "git checkout": "-b -B",
    **dict.fromkeys(("kubectl apply", "kubectl create", "kubectl delete"), "-f -k --filename"),
    "git switch": "-c -C --create",
    "python": "-c -m",
}
# Options that may have a value, but only one that is joined to them.
MAY_JOIN_VALUE = {"git commit": "-u -S", "sed": "-i", "perl": "-i"}
# The same, for options that may stand anywhere after the program.
TAKES_VALUE_ANYWHERE = {
    "make": "-C -f --directory --file",
    **dict.fromkeys(("gradle", "gradlew"), "-x -p --exclude-task --project-dir --tests"),
    **dict.fromkeys(("mvn", "mvnw"), "-f -P -pl --file --projects"),
    "kubectl": "-n -l -o --namespace --context --selector",
    "curl": "-X -H -d -o -u --request --header --data",
    "just": "-s --show",
    "grep": "-e",
    "aws": "--profile --region",
    "pytest": "-k -m -p -r",
    "mysql": "-u -h -e",
    "rake": "-T -D -f",
    "npm": "-w --workspace --prefix",
    "pnpm": "-C -F --dir --filter",
    "yarn": "--cwd workspace",
}
# Options that are known to take no value, so that the word after them is the subcommand.
SWITCHES = ("-q", "-g", "-y", "--quiet", "--silent", "--verbose", "--debug", "--global", "--yes", "--force")
# These are taken for a subcommand even after an option that is not known.
USUAL_SUBCOMMANDS = ("run", "exec", "help", "get", "show", "list", "view", "describe", "logs")
# Other spellings of an option or a subcommand.
SPELLINGS = {
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "chmod": {"-R": "--recursive", "0777": "777"},
    "chown": {"-R": "--recursive"},
    "curl": {"-k": "--insecure", "-X": "--request"},
    "npm": {"-g": "--global", "-f": "--force", "-D": "--save-dev"},
    "pnpm": {"-g": "--global"},
    "sed": {"-i": "--in-place"},
    "prettier": {"-w": "--write"},
    "jest": {"-u": "--updateSnapshot"},
    **{name: {"-KILL": "-9", "-SIGKILL": "-9"} for name in ("kill", "pkill", "killall")},
    "pip": {"-U": "--upgrade", "-e": "--editable", "-r": "--requirement"},
    "gh api": {"-X": "--method"},
    "vitest": {"-u": "--update"},
    "kubectl": {"-n": "--namespace", "-A": "--all-namespaces"},
    "docker": {"-a": "--all", "-f": "--force"},
    **{name: {"-v": "--volumes"} for name in ("docker compose", "docker-compose")},
    "git add": {"-A": "--all", "-f": "--force"},
    "git branch": {"-d": "--delete", "-f": "--force", "-D": "--delete --force", "-m": "--move"},
    "git checkout": {"-f": "--force"},
    "git clean": {"-f": "--force"},
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "git fetch": {"-p": "--prune"},
    "git push": {"-f": "--force", "-d": "--delete"},
    "git rebase": {"-i": "--interactive"},
    "git switch": {"-c": "--create", "-C": "--create"},
    "git tag": {"-d": "--delete", "-f": "--force"},
}
# Openings that run the same thing.
SYNONYMS = (
    ("npm install", "npm i", "npm add"),
    ("npm update", "npm up", "npm upgrade"),
    ("npm uninstall", "npm remove", "npm rm"),
    ("npm test", "npm t", "npm run test"),
    ("npm start", "npm run start"),
    ("npm run", "npm run-script"),
    ("pnpm install", "pnpm i"),
    ("pnpm update", "pnpm up", "pnpm upgrade"),
    ("bun install", "bun i"),
    ("pnpm run", "pnpm"),
    ("yarn run", "yarn"),
    *((f"cargo {verb}", f"cargo {verb[0]}") for verb in ("build", "check", "run", "test")),
    ("docker compose", "docker-compose"),
    *((f"docker {verb}", f"docker container {verb}") for verb in ("run", "exec", "rm", "kill", "stop")),
    ("source", "."),
    ("helm uninstall", "helm delete"),
    ("gcloud", "gcloud beta", "gcloud alpha"),
    ("docker push", "docker image push"),
    ("docker rmi", "docker image rm"),
    ("docker build", "docker image build", "docker buildx build"),
)
# `pnpm publish` is not short for `pnpm run publish`, as `pnpm build` is for `pnpm run build`.
PACKAGE_VERBS = ("install", "i", "add", "remove", "update", "upgrade", "publish", "version", "pack", "exec", "run")
KUBERNETES_KINDS = {
    name: names[0]
    for names in (
        ("namespace", "namespaces", "ns"),
        ("pod", "pods", "po"),
        ("deployment", "deployments", "deploy"),
        ("service", "services", "svc"),
        ("secret", "secrets"),
        ("node", "nodes"),
        ("pvc", "persistentvolumeclaim", "persistentvolumeclaims"),
    )
    for name in names
}
