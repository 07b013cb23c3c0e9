<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.SkipTest" tests="1" skipped="1" failures="0" errors="0" timestamp="2026-12-27T11:03:07" hostname="host" time="0.001">
  <properties/>
  <testcase name="prints" classname="shop.SkipTest" time="0.001">
    <skipped/>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
