from wordkin.cli.main import main

main()
