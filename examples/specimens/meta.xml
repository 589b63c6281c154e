<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented records, for the how-to in docs/specimens.md. -->
<archive xmlns="http://rs.tdwg.org/dwc/text/">
  <core rowType="http://rs.tdwg.org/dwc/terms/Occurrence" encoding="UTF-8" fieldsTerminatedBy="\t"
        linesTerminatedBy="\n" fieldsEnclosedBy="" ignoreHeaderLines="1">
    <files><location>occurrence.txt</location></files>
    <id index="0"/>
    <field index="0" term="http://rs.tdwg.org/dwc/terms/occurrenceID"/>
    <field index="1" term="http://rs.tdwg.org/dwc/terms/scientificName"/>
    <field index="2" term="http://rs.tdwg.org/dwc/terms/country"/>
    <field index="3" term="http://rs.tdwg.org/dwc/terms/stateProvince"/>
    <field index="4" term="http://rs.tdwg.org/dwc/terms/county"/>
    <field index="5" term="http://rs.tdwg.org/dwc/terms/locality"/>
    <field index="6" term="http://rs.tdwg.org/dwc/terms/decimalLatitude"/>
    <field index="7" term="http://rs.tdwg.org/dwc/terms/decimalLongitude"/>
    <field index="8" term="http://rs.tdwg.org/dwc/terms/geodeticDatum"/>
    <field index="9" term="http://rs.tdwg.org/dwc/terms/coordinateUncertaintyInMeters"/>
    <field index="10" term="http://rs.tdwg.org/dwc/terms/informationWithheld"/>
    <field term="http://rs.tdwg.org/dwc/terms/basisOfRecord" default="PreservedSpecimen"/>
  </core>
</archive>
