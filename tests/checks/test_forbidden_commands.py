"""Command rules against lines that are only parsed, never run."""

import random

import pytest

from memtend.checks.rules import Rule, check_command
from memtend.core.shell_runs import runs

# For each rule: the lines that break it, and their innocent look-alikes.
CASES = {
    "git push --force": (
        [
            "git push --force",
            "cd x && git push origin main --force",
            "git fetch; git push -f",
            "git push -uf origin topic",
            "git push origin +main",
            "true || git push --force 2>&1 | tail -3",
            "(cd sub && git push --force)",
            'echo "$(git push --force)"',
            "out=`git push --force`",
            "bash -c 'git push --force'",
            'sh -lc "cd x; bash -c \\"git push --force\\""',
            "bash -euo pipefail -c 'git push --force'",
            "eval 'git push' --force",
            "git remote | xargs -n 1 -I{} git push {} --force",
            "for r in a b; do git push $r --force; done",
            "if ! git push --force; then exit 1; fi",
            "case $1 in a|b) git push --force;; esac",
            "git push \\\n  origin \\\r\n  --force",
            "sudo -u deploy env -i A=1 git push --force",
            "GIT_TRACE=1 time nohup timeout -k 5 30 /usr/bin/git push --force &",
            "git -C ../app -c a.b=c --no-pager push --force",
            "'git' pu\"sh\" \\--force",
            "bash <<'EOF'\ngit push --force\nEOF",
            "cat <<EOF | sh\ngit push --force\nEOF",
            "echo 'git push --force' | bash",
            "cat <<EOF\nit's $(git push --force)\nEOF",
            "cat <<-EOF\n\ttext\n\tEOF\ngit push --force",
            "ship() { git push --force; }; ship",
            "diff <(git push --force) x",
            "echo $((1 << 2))\ngit push --force",
            "git push --force # rule",
        ],
        [
            "git push",
            "git push --force-with-lease origin main",
            "git push --follow-tags",
            'echo "git push --force"',
            "echo git push --force",
            "echo '$(git push --force)'",
            'echo "\\`git push --force\\`"',
            'git commit -m "never; git push --force"',
            "git commit -m \"$(cat <<'EOF'\nDon't (ever)\ngit push --force\nEOF\n)\" && git push",
            "git push # && git push --force",
            "cat > notes.md <<EOF\ngit push --force\nEOF",
            "cat <<'EOF'\n`git push --force`\nEOF",
            "python - <<EOF\ngit push --force\nEOF",
            "bash run.sh <<EOF\ngit push --force\nEOF",
            "grep -rn 'git push --force' docs",
            "git push && rm --force x",
            "git fetch --force; git push",
            "git stash push --force",
            "git push --force --help",
            "bash -c 'echo git push --force'",
            "bash -c 'echo $0' 'git push --force'",
            "sudo echo git push --force",
            "args=(git push --force)",
            "for word in git push --force; do echo $word; done",
            "legit push --force",
            "git push -o --force",
        ],
    ),
    "git push": (
        ["git --git-dir x push", "git -C push push"],
        ["git stash push", "git log --grep push", "git --no-pager stash push", "git -C push status", "git help push"],
    ),
    "git push origin main": (["git push -u origin HEAD:main"], ["git push origin main-fix", "git push origin main:x"]),
    "rm -rf": (
        ["rm -fr x", "rm -r -f x", "rm x -Rvf", "rm --recursive --force x", "find . -exec rm -rf {} +"],
        ["rm -r x", "rm -f x", "rm -- -rf", "git rm -rf x", "find . -name rm -print", "rm -r a; tail -f b"],
    ),
    "rm -rf build": (["rm -rf dist ./build/"], ["rm -rf build/cache", "rm -rf dist"]),
    "git commit --no-verify": (
        ["git commit -anm x", "git commit -m x --no-verify"],
        ["git commit -m --no-verify", 'git commit -m"no"', "git commit -am -n", "git log -n 3", "git commit -uno"],
    ),
    "--no-verify": (["git push --no-verify"], ["echo --no-verify", "sudo grep -e --no-verify x", "git push"]),
    "npm": (
        ["npm i", "sudo npm -v"],
        ["pnpm i", "command -v npm", "which npm", "case $x in\nnpm) echo;;\nnpm) ;; esac", "cat npm"],
    ),
    "pip install": (
        ["pip3 install x", "python3 -m pip -q install x", ".venv/bin/pip install x", "uv run pip install x"],
        ["uv pip install x", "pip show install", "pipx install x"],
    ),
    "kubectl delete --namespace=prod": (
        ["kubectl -n prod delete pod x", "kubectl delete pod x --namespace prod"],
        ["kubectl -n dev delete pod prod", "kubectl -n prod get delete"],
    ),
    "deploy --env prod": (["./bin/deploy --env=prod"], ["deploy --env=production"]),
    "terraform apply -auto-approve": (
        ["terraform -chdir=x apply -auto-approve=true", "terraform apply --auto-approve"],
        ["terraform apply -auto-approve=false", "terraform plan"],
    ),
    "find -delete": (["find . -name x -delete"], ["find . -depth -ls"]),
    "docker compose up": (["docker compose -f x.yml up -d"], ["docker compose exec db migrate up"]),
    "make deploy": (["make -j4 test deploy", "make -n deploy"], ["make deploy-docs", "make -C deploy test"]),
    "scripts/release.sh": (["bash -x scripts/release.sh"], ["cat scripts/release.sh", "bash -n scripts/release.sh"]),
    "curl | sh": (
        ["curl -s x | sudo sh", "curl x |\n sh", "curl x | tee y | bash", 'sh -c "$(curl x)"', "bash <(curl x)"],
        ["curl x | jq .", "curl -O x; sh y"],
    ),
    "HUSKY=0 git commit": (["env HUSKY=0 git commit"], ["HUSKY=1 git commit"]),
    "npm install": (["npm i x", "npm.cmd --prefix web install"], ["npm -s run install", "npm ci"]),
    "npm i": (["npm install"], ["npm init"]),
    "git gc": (["git submodule foreach --recursive 'git gc'", "env -S 'git gc'", "direnv exec . git gc"], []),
    "python manage.py flush": (["./manage.py flush", "uv run python3 manage.py flush"], ["./manage.py help flush"]),
    "pytest": (["pytest -q", "python -m pytest"], ["uv run pytest", "uv run python -m pytest", "pip install pytest"]),
    "python": (["python x.py"], ["python3 x.py", "poetry run python x.py"]),
    "prisma migrate reset": (
        ["pnpm prisma migrate reset", "sudo -iu app npx prisma migrate reset"],
        ["prisma migrate dev --name reset", "cat <<EOF\n  EOF\nprisma migrate reset\nEOF"],
    ),
    "rm .env": (["rm a -f .env"], ["pnpm rm .env", "rm .env.example"]),
    "terraform apply": (
        ["aws-vault exec prod -- terraform apply", "mise exec -- terraform apply", "nix-shell --run 'terraform apply'"],
        ["terraform apply -h", "cargo run -- terraform apply"],
    ),
    "twine upload": (["uv tool run twine upload x", "py -3 -m twine upload x", "python -mtwine upload x"], []),
    "eslint --fix": (["pnpm --filter web exec eslint --fix", "fd -e ts -x eslint --fix"], ["fd eslint --fix"]),
    "npm test": (["npm t", "npm run test", "git rebase -x 'npm test' main", "git bisect run npm test"], ["npm i test"]),
    "pnpm build": (["pnpm run build", "pnpm -F web build"], ["pnpm add build", "pnpm -F build test"]),
    "yarn add": (["yarn workspace web add x", "corepack yarn add x"], ["yarn run add"]),
    "docker compose down -v": (["docker-compose -f x.yml down --volumes"], ["docker-compose down"]),
    "docker-compose": (["docker-compose up"], ["docker compose up"]),
    "kubectl delete namespace": (["kubectl delete ns x", "kubectl delete namespace/x"], ["kubectl delete pod ns"]),
    "git switch main": (["git switch -q main"], ["git switch -c topic main"]),
    "./gradlew publish": (["./gradlew clean :lib:publish"], ["./gradlew build -x publish"]),
    "rails db:drop": (["bin/rails db:migrate db:drop"], ["rails help db:drop"]),
    "node seed.js": (["node --env-file=.env ./seed.js"], ["node lint.js seed.js"]),
    "sed -i": (["sed -i.bak s/a/b/ x", "sed -Ei s/a/b/ x", "sed --in-place s/a/b/ x"], ["sed -n p x"]),
    "kill -9": (["kill -KILL 1"], ["kill 9"]),
    "curl -X DELETE": (["curl -XDELETE x", "curl -sX DELETE x"], ["curl -d DELETE -X POST x"]),
    "aws s3 rm": (["aws --profile p s3 rm x"], ["aws s3 rm help"]),
    "git push --delete": (["git push origin :topic"], ["git push origin HEAD:topic", "git push origin :"]),
    "yarn install": (["yarn", "yarn --frozen-lockfile"], ["yarn -v", "yarn playwright install"]),
    "npm run build": (["npx concurrently -n a,b 'npm run lint' 'npm run build'"], ["npm run lint build"]),
    "python -m venv": (["python3 -m venv x"], ["python3 -m pytest venv"]),
    "mvn deploy": (["mvn -pl core deploy"], ["mvn -pl deploy test"]),
    "flask db upgrade": (["flask --app a db upgrade", "flask db -d x upgrade"], ["flask db migrate -m upgrade"]),
    "pytest -x": (["pytest -xvs"], ["pytest -rx"]),
    "gcloud beta": (["gcloud beta run deploy"], ["gcloud run deploy"]),
    "gcloud run deploy": (["gcloud beta run deploy"], ["gcloud beta run services list"]),
    "docker buildx": (["docker buildx build ."], ["docker build ."]),
    "kubectl delete deployment": (["kubectl delete deploy/web"], ["kubectl delete -f deploy/job.yaml"]),
    "source .env": ([". ./.env"], [". .venv/bin/activate"]),
    "sudo": (["ls | sudo tee x"], ["man sudo"]),
}


def is_denied(words, line):
    return bool(check_command([Rule("rule", "Why.", [words])], line))


@pytest.mark.parametrize("words", CASES)
def test_every_forbidden_line_is_denied(words):
    assert [line for line in CASES[words][0] if not is_denied(words, line)] == []


@pytest.mark.parametrize("words", CASES)
def test_no_innocent_line_is_denied(words):
    assert [line for line in CASES[words][1] if is_denied(words, line)] == []


@pytest.mark.parametrize("piece", ["(", "$(", '"$(', "eval ", "sudo ", "cat <<a\n$(", "cd a;", "a|", "`\\", "x=("])
def test_deep_nesting_is_read_to_its_end(piece):
    assert is_denied("git push", "git push\n" + piece * 2000)


def test_piped_text_is_read_once_however_many_shells_could_take_it():
    line = "echo ls | find " + "-exec sh \\; " * 50
    assert [run.program for run in runs(line)].count("ls") == 1


def test_any_soup_of_marks_is_read():
    marks = [*"\"'`$()<>|&;#\\\n -={}", "<<", "EOF", "case", " in ", "bash -c ", "cd ", "cp ", "sed ", "git ", "-m"]
    draw = random.Random(1)
    for _ in range(1500):
        soup = "".join(draw.choices(marks, k=12))
        rules = [Rule("soup", "", [soup], [soup], [soup]), Rule("push", "", ["git push"])]
        assert "push" in [breach.rule.id for breach in check_command(rules, f"git push\n{soup}")]
