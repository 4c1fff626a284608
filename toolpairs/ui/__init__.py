"""The Streamlit parts that the pages are laid out from. Nothing else in the package imports Streamlit or pandas."""
