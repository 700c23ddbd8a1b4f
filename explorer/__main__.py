from explorer.launcher import main

main()
