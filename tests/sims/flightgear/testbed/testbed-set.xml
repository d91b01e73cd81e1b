<?xml version="1.0"?>
<!-- A cockpit with one of each way in which aircraft write their inputs and outputs. -->
<PropertyList>
  <sim>
    <description>pitlink's test aircraft</description>
    <flight-model>ufo</flight-model>
    <model>
      <path>Aircraft/testbed/Models/testbed.xml</path>
    </model>
  </sim>
  <nasal>
    <testbed><file>Aircraft/testbed/testbed.nas</file></testbed>
    <cdu><file>Aircraft/testbed/cdu.nas</file></cdu>
  </nasal>
</PropertyList>
