<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.GoodTest" tests="2" skipped="0" failures="0" errors="0" timestamp="2026-12-27T11:03:07" hostname="host" time="0.0">
  <properties/>
  <testcase name="adds" classname="shop.GoodTest" time="0.0"/>
  <testcase name="sums" classname="shop.GoodTest" time="0.0"/>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
