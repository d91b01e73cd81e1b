<?xml version="1.0"?>
<PropertyList>
  <path>triangle.ac</path>
</PropertyList>
