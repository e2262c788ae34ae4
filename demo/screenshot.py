"""Retake the manual's picture: python demo/screenshot.py FOLDER/report.html docs/report.png"""

import shutil
from pathlib import Path

import click
from playwright.sync_api import sync_playwright


@click.command()
@click.argument("report", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path))
@click.argument("picture", type=click.Path(dir_okay=False))
def main(report: Path, picture: str) -> None:
    """Save the overview of a report as a PNG file. It needs chromium on PATH."""
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        page = browser.new_page(viewport={"width": 1160, "height": 600}, device_scale_factor=1.25)
        page.goto(report.as_uri())
        page.screenshot(path=picture, full_page=True)


if __name__ == "__main__":
    main()
