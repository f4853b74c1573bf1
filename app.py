"""This is Patchbay's web app. Start it with `patchbay` or `streamlit run app.py`."""

import streamlit as st

from pages.widgets.common.navigation import show_page
from pages.widgets.common.server import MIDDLEWARE, lifespan


def main() -> None:
    st.set_page_config(page_title="Patchbay", page_icon=":material/cable:", layout="wide")
    show_page()


# Given a function, Streamlit ignores its convention for pages/, by which a deep link could bypass this file.
app = st.App(main, lifespan=lifespan, middleware=MIDDLEWARE)

if __name__ == "__main__":  # Streamlit's AppTest runs the file this way.
    main()
