"""`python -m vidid`"""

from vidid.cli import main

main()
