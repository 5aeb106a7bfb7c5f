<?xml version="1.0" encoding="UTF-8"?>
<channel name="xfce4-terminal" version="1.0">
  <property name="font-use-system" type="bool" value="true"/>
  <property name="misc-cursor-blinks" type="bool" value="false"/>
  <property name="misc-show-unsafe-paste-dialog" type="bool" value="false"/>
  <property name="shortcuts-no-menukey" type="bool" value="true"/>
  <property name="shortcuts-no-helpkey" type="bool" value="true"/>
  <property name="shortcuts-no-mnemonics" type="bool" value="true"/>
</channel>
