"""`python -m citepanel`."""

from citepanel.cli import main

if __name__ == "__main__":
    main()
