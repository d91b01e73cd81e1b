<?xml version="1.0"?>
<PropertyList>
  <path>../triangle.ac</path>
  <animation>
    <type>select</type><object-name>Child</object-name>
    <condition><property>out/test</property></condition>
  </animation>
</PropertyList>
