<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.BadTest" tests="1" skipped="0" failures="1" errors="0" timestamp="2026-12-27T11:03:07" hostname="host" time="0.003">
  <properties/>
  <testcase name="rounds" classname="shop.BadTest" time="0.003">
    <failure message="java.lang.AssertionError" type="java.lang.AssertionError">java.lang.AssertionError
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
