<?xml version="1.0"?>
<PropertyList>
  <path>triangle.ac</path>
  <model><path>inputs.xml</path></model>
  <model><path>outputs.xml</path></model>
</PropertyList>
