from spokenqa.cli import main

main()
