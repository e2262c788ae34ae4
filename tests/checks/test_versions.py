"""A dependency's version in each kind of manifest."""

import pytest

from memtend.checks import versions

MANIFESTS = [
    ("package.json", '{"dependencies": {"shop-ui": "1.0", "my-shop": "2.0", "shop": "^4.2.1"}}'),
    ("composer.json", '{"require": {"acme/shop": ">=4.2.1"}}'),
    ("Cargo.toml", '[dependencies]\n# shop = "3"\nshop = { version = "4.2.1", features = [] }'),
    ("Cargo.toml", '[dependencies.shop]\nversion = "4.2.1"'),
    ("go.mod", "require (\n\texample.com/shop v4.2.1 // indirect\n)"),
    ("requirements-dev.txt", "Shop[fast]==4.2.1\n"),
    ("pyproject.toml", 'requires-shop = ">=4.2.1"'),
    ("pom.xml", "<artifactId>shop</artifactId>\n    <version>4.2.1</version><!-- shop 3.0 -->"),
    ("pom.xml", "<shop.version>4.2.1</shop.version>"),
    ("app/build.gradle.kts", 'implementation("com.acme:shop:4.2.1")'),
    ("build.gradle", "shopVersion = '4.2.1'"),
    ("Gemfile", "gem 'shop', '~> 4.2.1'"),
    ("App.csproj", '<PackageReference Include="Shop" Version="4.2.1" />'),
    ("Dockerfile", "FROM shop:4.2.1-slim"),
]


@pytest.mark.parametrize(("path", "text"), MANIFESTS)
def test_a_version_is_read(path, text):
    assert versions.is_manifest(path)
    assert [version for _, version in versions.given(text, "shop")] == ["4.2.1"]


def test_each_choice_of_a_range_counts():
    assert versions.given('"vue": "^2.6 || ^3.3"', "Vue") == [("vue", "2.6"), ("vue", "3.3")]


def test_the_next_dependency_does_not_lend_its_version():
    assert versions.given('dependencies = ["shop", "s3>=1.0"]\nshop\n2fa==1.0', "shop") == []


@pytest.mark.parametrize(("wanted", "is_covered"), [("3", True), ("3.11", True), ("3.11.0", True), ("3.1", False)])
def test_a_shorter_version_covers_its_releases(wanted, is_covered):
    assert versions.covers(wanted, "3.11") == is_covered
