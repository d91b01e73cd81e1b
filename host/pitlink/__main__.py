from pitlink.cli import main

main()
