from geostore.cli import main

main(prog_name="geostore")
