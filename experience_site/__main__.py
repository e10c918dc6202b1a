from experience_site.cli import main

main()
