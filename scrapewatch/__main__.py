from scrapewatch.cli import main

main()
