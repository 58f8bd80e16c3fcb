@echo off
rem Starts interp-score app in Chinese, installing it on first use. Keep this file UTF-8 with CRLF.
chcp 65001 >nul
title interp-score
pushd "%~dp0"
if not exist install.py goto not_extracted
if exist ".venv\Scripts\interp-score.exe" goto start_app

set "PYTHON=py -3"
%PYTHON% --version >nul 2>&1 || set "PYTHON=python"
%PYTHON% --version >nul 2>&1 || goto no_python
echo 首次使用，正在联网安装，可能需要十几分钟。请勿关闭本窗口。 
%PYTHON% install.py >install.log 2>&1 || goto install_failed

:start_app
echo 正在启动，浏览器稍后会自动打开。 
".venv\Scripts\python.exe" -m interp_scorer app --language zh || goto app_failed
exit /b 0

:not_extracted
echo 请先解压整个压缩包，再双击解压后的 start-windows.cmd。 
goto keep_open

:no_python
echo 没有找到 Python。请先从 python.org 安装，然后重新双击本文件。 
goto keep_open

:install_failed
echo 安装失败。请检查网络后重新双击本文件。详细记录在本文件夹的 install.log 中。 
goto keep_open

:app_failed
echo 程序因错误而停止。请把上面的内容交给技术人员。 

:keep_open
echo 按任意键关闭本窗口。 
pause >nul
exit /b 1
