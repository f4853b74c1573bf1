"""Taking a run or a conversation out of the app, bringing one in, and deleting one."""

import streamlit as st

from core import Home, PatchbayError
from core.agents.conversation import Conversation, is_conversation
from core.runs import Stage, open_run
from core.runs.deleting import delete_run
from core.runs.run import Run
from core.server import permissions
from core.sharing import export_bundle, html_report, import_bundle, replays
from core.sharing.archive import MAX_BUNDLE_BYTES
from core.sharing.bundles import SUFFIX
from pages.widgets.common.dialogs import dialog
from pages.widgets.common.figures import download_button
from pages.widgets.common.fragments import show_fragment
from pages.widgets.common.navigation import follow, go, go_home, go_to_conversation
from pages.widgets.common.refusals import refusals
from pages.widgets.common.text import notice, write
from pages.widgets.common.visitor import visitor


def more_menu(it: Run | Conversation) -> None:
    with st.container(width="content"):
        show_fragment(lambda: _menu(it))


def _menu(it: Run | Conversation) -> None:
    home, key = it.home, it.id
    with st.popover("More", type="tertiary", key=f"more:{key}", on_change="rerun") as menu:
        if not menu.open:
            return
        with refusals():
            if it.path:
                _share(it)
            write("Deleting cannot be undone. Your repository stays as it is.", "small")
            if st.button("Delete it", icon=":material/delete:", size="small", disabled=not st.checkbox("I am sure")):
                delete_run(home, key)
                go_home()
    if "go" in st.session_state:
        st.rerun()


def _share(it: Run | Conversation) -> None:
    home, key = it.home, it.id
    write("The report is one page to read. A bundle holds the code too, for another Patchbay to replay.", "small")
    with st.container(horizontal=True):
        download_button("Report", f"patchbay-{key}.html", lambda: html_report(home, key))
        download_button("Bundle", f"patchbay-{key}{SUFFIX}", lambda: export_bundle(home, key))
        if st.button(
            "Replay", icon=":material/replay:", size="small", help="A new run with these answers. It needs no key."
        ):
            if isinstance(it, Run):
                follow(Stage.ISSUE, replays.replay_run(it).id)
            else:
                go_to_conversation(replays.replay_conversation(it).id)
    teaches = isinstance(it, Run) and permissions.may_publish(visitor())
    if teaches and st.button("Publish to the class", icon=":material/school:", size="small"):
        replays.publish(home, export_bundle(home, key))
        notice("success", "Each student can now replay it. To take it back, delete its copy, which is on Home.")


@dialog("Import a bundle")
def bundle_dialog() -> None:
    home = Home.default()
    write("Nothing runs until you replay it, or run its tests again.", "small")
    if file := st.file_uploader("A run that was exported", max_upload_size=MAX_BUNDLE_BYTES // 10**6):
        try:
            with st.spinner("Importing"):
                key = import_bundle(home, file.getvalue(), visitor().name)
        except PatchbayError as error:
            return notice("error", str(error))
        go_to_conversation(key) if is_conversation(home, key) else go(open_run(home, key).stage, key)
        st.rerun()
    return None
