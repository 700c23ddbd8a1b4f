from explorer.cli.launcher import main

main()
