<?xml version="1.0" encoding="UTF-8"?>
<channel name="thunar" version="1.0">
  <!-- Only the list view has an accessibility tree. -->
  <property name="default-view" type="string" value="ThunarDetailsView"/>
  <property name="last-view" type="string" value="ThunarDetailsView"/>
  <property name="last-window-width" type="int" value="900"/>
  <property name="last-window-height" type="int" value="600"/>
</channel>
