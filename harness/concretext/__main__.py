from concretext.cli import main

main()
