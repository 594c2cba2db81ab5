from rackweave.cli.main import main

main()
