"""`citepanel browser`: sets up and checks the browser that captures pages."""

import typer

from citepanel.cli.options import HERE, BaseUrlOption, ProfilesOption, StudyOption, named_profiles
from citepanel.cli.output import one_line, say

app = typer.Typer(
    help="Install the browser, sign in to it, check it, or find the extension.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def install(study: StudyOption = HERE, profile: ProfilesOption = None) -> None:
    """Find Chrome, Edge or Chromium, or else install one."""
    from capture.browser.install import install_browser
    from capture.profile import with_distinct_browsers
    from capture.study.folder import Study

    for conditions in with_distinct_browsers(
        Study(study).profiles(named_profiles(profile))
    ).values():
        browser = install_browser(conditions, say)
        say(f"The browser is ready: {browser.version} at {browser.program}")


@app.command()
def login(
    study: StudyOption = HERE, profile: ProfilesOption = None, base_url: BaseUrlOption = None
) -> None:
    """Open the browser, to clear a wall or to sign in."""
    from capture.browser.data_folder import data_folder
    from capture.browser.login import log_in
    from capture.profile import GOOGLE, checked_base_url
    from capture.study.folder import Study

    profiles = Study(study).profiles(named_profiles(profile))
    for number, (name, conditions) in enumerate(profiles.items(), 1):
        if len(profiles) > 1:
            say(f"Market {number} of {len(profiles)}: {name}, which has its own cookies.")
        log_in(conditions, data_folder(name), checked_base_url(base_url or GOOGLE), say)
        say(f"The profile {name} is saved.")
    say("Signed-in pages are personalised, and hold personal data.")


@app.command()
def doctor(study: StudyOption = HERE, profile: ProfilesOption = None) -> None:
    """Check the browser, display, profile and disk."""
    from capture.browser.doctor import check_setup

    failed = False
    for check in check_setup(study, named_profiles(profile)):
        print(one_line(f"{check.state:8} {check.subject:8} {check.message}"), flush=True)
        failed |= check.state == "failed"
    raise typer.Exit(int(failed))


@app.command()
def extension() -> None:
    """Print the folder of the extension that `run --assist` needs."""
    from capture.browser.view import EXTENSION

    print(EXTENSION, flush=True)
    say(f"Load that folder in Chrome or Edge, as this page shows: {EXTENSION / 'guide.html'}")
